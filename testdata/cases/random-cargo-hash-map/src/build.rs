use std::collections::HashMap;
use std::{env, fs};

fn main() {
    let names = "metre second gram ampere kelvin mole candela newton pascal joule watt volt";
    let units: HashMap<&str, usize> = names.split(' ').zip(0..).collect();
    let mut code = String::new();
    for (name, index) in &units {
        code += &format!("pub const {}: usize = {index};\n", name.to_uppercase());
    }
    fs::write(env::var("OUT_DIR").unwrap() + "/units.rs", code).unwrap();
}
