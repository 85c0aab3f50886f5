//! IP addresses and ranges. Older fields still take forms that are ambiguous, such as `010.0.0.1`, with a warning.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::field::Field;

/// Reads an address as Kubernetes does, leading zeros and all.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    let padded = || {
        let octet = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+'));
        let octets: [u8; 4] = text.split('.').map(octet).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some(Ipv4Addr::from(octets).into())
    };
    text.parse::<IpAddr>().ok().map(|address| address.to_canonical()).or_else(padded)
}

pub fn parse_range(text: &str) -> Option<IpNet> {
    let (address, length) = text.split_once('/')?;
    IpNet::new(parse_ip(address)?, length.parse().ok()?).ok()
}

pub fn ip(field: Field) -> Option<IpAddr> {
    let address = parse_ip(field.str());
    field.invalid_if(address.is_none(), "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)");
    address
}

pub fn range(field: Field) -> Option<IpNet> {
    let range = parse_range(field.str());
    field.invalid_if(range.is_none(), "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)");
    range
}

/// An address that traffic can be sent to from another machine.
pub fn routable(field: Field) {
    let Some(address) = parse_ip(field.str()) else { return field.invalid("must be a valid IP address") };
    let (link_local, multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), address.octets()[..3] == [224, 0, 0]),
        IpAddr::V6(address) => (address.is_unicast_link_local(), address.segments()[0] & 0xff0f == 0xff02),
    };
    field.invalid_if(address.is_unspecified(), &format!("may not be unspecified ({})", field.str()));
    field.invalid_if(address.is_loopback(), "may not be in the loopback range (127.0.0.0/8, ::1/128)");
    field.invalid_if(link_local, "may not be in the link-local range (169.254.0.0/16, fe80::/10)");
    field.invalid_if(multicast, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)");
}

/// Whether there is more than one address, and not one of each family.
pub fn repeats_a_family(addresses: &[IpAddr]) -> bool {
    addresses.len() > 2 || matches!(addresses, [first, second] if first.is_ipv4() == second.is_ipv4())
}
