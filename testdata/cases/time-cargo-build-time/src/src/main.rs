fn main() {
    let started = std::time::SystemTime::now();
    println!("{} {started:?}", concat!("lever built at ", env!("LEVER_BUILT")));
}
