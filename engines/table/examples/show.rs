//! Prints a file as the reader sees it: `cargo run -p agentworks-table --example show -- FILE`.

use std::fs::File;
use std::process::ExitCode;

use agentworks_table::{ReadOptions, Table, TableError};

fn main() -> ExitCode {
    let Err(error) = show(&std::env::args().nth(1).unwrap_or_default()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn show(path: &str) -> Result<(), TableError> {
    let table = Table::read(File::open(path)?, path, &ReadOptions::default())?;
    table.notes().iter().for_each(|note| eprintln!("{note}"));
    println!("{:?}", table.columns().iter().map(|column| (&column.name, column.kind)).collect::<Vec<_>>());
    for row in 0..table.len() {
        println!(
            "{:?}",
            (0..table.columns().len()).map(|column| table.text(row, column)).collect::<Vec<_>>()
        );
    }
    Ok(())
}
