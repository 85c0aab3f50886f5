# How to find a zone, and to find, make and remove one TXT record, at each provider.
# {own} is the label below which the wildcard record stands. `items`, `name`, `id` and `next` point into the answer.
cloudflare:
  url: https://api.cloudflare.com/client/v4
  zones: {path: "/zones?name={zone}", items: /result, name: /name, id: /id}
  records: {path: "/zones/{zone-id}/dns_records?type=TXT&name=%2A.{own}.{zone}", items: /result, id: /id}
  create:
    method: POST
    path: /zones/{zone-id}/dns_records
    body: '{"type": "TXT", "name": "*.{own}.{zone}", "content": "\"{value}\"", "ttl": 60}'
  delete: {method: DELETE, path: "/zones/{zone-id}/dns_records/{id}"}

route53:
  url: https://route53.amazonaws.com/2013-04-01
  signed: true
  zones:
    path: /hostedzonesbyname?dnsname={zone}
    items: /HostedZones/HostedZone
    name: /Name
    id: /Id
    not: [/Config/PrivateZone, "true"]
  records:
    path: /hostedzone/{zone-id}/rrset?maxitems=10&name={own}.{zone}
    items: /ResourceRecordSets/ResourceRecordSet
    id: /Name
  create: &change
    method: POST
    path: /hostedzone/{zone-id}/rrset/
    body: "<ChangeResourceRecordSetsRequest xmlns=\"https://route53.amazonaws.com/doc/2013-04-01/\">\
      <ChangeBatch><Changes><Change><Action>{action}</Action><ResourceRecordSet>\
      <Name>*.{own}.{zone}.</Name><Type>TXT</Type><TTL>60</TTL>\
      <ResourceRecords><ResourceRecord><Value>\"{value}\"</Value></ResourceRecord></ResourceRecords>\
      </ResourceRecordSet></Change></Changes></ChangeBatch></ChangeResourceRecordSetsRequest>"
  delete: *change

digitalocean:
  url: https://api.digitalocean.com/v2
  zones: {path: "/domains/{zone}", items: /domain, name: /name, id: /name}
  records: {path: "/domains/{zone}/records?type=TXT&name=%2A.{own}.{zone}", items: /domain_records, id: /id}
  create:
    method: POST
    path: /domains/{zone}/records
    body: '{"type": "TXT", "name": "*.{own}", "data": "{value}", "ttl": 60}'
  delete: {method: DELETE, path: "/domains/{zone}/records/{id}"}

civo:
  url: https://api.civo.com/v2
  zones: {path: /dns, items: "", name: /name, id: /id}
  records: {path: "/dns/{zone-id}/records", items: "", id: /id}
  create:
    method: POST
    path: /dns/{zone-id}/records
    body: '{"type": "TXT", "name": "*.{own}", "value": "{value}", "ttl": 600}'
  delete: {method: DELETE, path: "/dns/{zone-id}/records/{id}"}

vultr:
  url: https://api.vultr.com/v2
  zones: {path: "/domains/{zone}", items: /domain, name: /domain, id: /domain}
  records: {path: "/domains/{zone}/records?per_page=500", items: /records, id: /id, next: /meta/links/next}
  create:
    method: POST
    path: /domains/{zone}/records
    body: '{"type": "TXT", "name": "*.{own}", "data": "\"{value}\"", "ttl": 120}'
  delete: {method: DELETE, path: "/domains/{zone}/records/{id}"}

linode:
  url: https://api.linode.com/v4
  zones: {path: /domains, filter: '{"domain": "{zone}"}', items: /data, name: /domain, id: /id}
  records: {path: "/domains/{zone-id}/records", filter: '{"name": "*.{own}"}', items: /data, id: /id}
  create:
    method: POST
    path: /domains/{zone-id}/records
    body: '{"type": "TXT", "name": "*.{own}", "target": "{value}", "ttl_sec": 300}'
  delete: {method: DELETE, path: "/domains/{zone-id}/records/{id}"}

google:
  url: https://dns.googleapis.com/dns/v1
  zones:
    path: /projects/{account}/managedZones?dnsName={zone}.
    items: /managedZones
    name: /dnsName
    id: /name
    not: [/visibility, private]
  records: {path: &rrset "/projects/{account}/managedZones/{zone-id}/rrsets/%2A.{own}.{zone}./TXT", items: "", id: /name}
  create:
    method: POST
    path: /projects/{account}/managedZones/{zone-id}/rrsets
    body: '{"type": "TXT", "name": "*.{own}.{zone}.", "rrdatas": ["\"{value}\""], "ttl": 60}'
  delete: {method: DELETE, path: *rrset}

azure:
  url: https://management.azure.com
  zones:
    path: /subscriptions/{account}/providers/Microsoft.Network/dnsZones/{zone}?api-version=2018-05-01
    items: ""
    name: /name
    id: /name
  records:
    path: &set /subscriptions/{account}/providers/Microsoft.Network/dnsZones/{zone}/TXT/*.{own}?api-version=2018-05-01
    items: ""
    id: /name
  create: {method: PUT, path: *set, body: '{"properties": {"TTL": 60, "TXTRecords": [{"value": ["{value}"]}]}}'}
  delete: {method: DELETE, path: *set}
