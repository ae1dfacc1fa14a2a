//! Runs the scripted model for the browser tests. It prints its address and key, and ends with its input.

use scripted_model::{KEY, ScriptedModel};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    println!("{} {KEY}", ScriptedModel::start().await?.url);
    tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await.map(drop)
}
