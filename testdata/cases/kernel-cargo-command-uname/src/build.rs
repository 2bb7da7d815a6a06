use std::process::Command;
use std::{env, fs};

fn main() {
    let output = Command::new("uname").arg("-r").output().unwrap();

    let release = String::from_utf8(output.stdout).unwrap();
    let code = format!("const HOST: &str = \"linux {}\";", release.trim());
    fs::write(env::var("OUT_DIR").unwrap() + "/host.rs", code).unwrap();
}
