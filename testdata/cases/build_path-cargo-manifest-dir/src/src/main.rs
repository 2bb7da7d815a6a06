mod assets;

fn main() {
    println!("{}", assets::folder());
}
