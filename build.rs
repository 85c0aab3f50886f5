//! The built-in plan is embedded with its folder, whose changes the compiler does not see by itself.

fn main() {
    println!("cargo::rerun-if-changed=platform");
}
