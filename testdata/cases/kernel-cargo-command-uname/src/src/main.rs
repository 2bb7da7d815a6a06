include!(concat!(env!("OUT_DIR"), "/host.rs"));

fn main() {
    println!("{HOST}");
}
