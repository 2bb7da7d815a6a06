include!(concat!(env!("OUT_DIR"), "/units.rs"));
