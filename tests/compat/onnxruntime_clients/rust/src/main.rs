//! Uses the crate `ort` on the models in the current folder, and prints what it sees.

use ort::environment::Environment;
use ort::session::{builder::GraphOptimizationLevel, Session};
use ort::value::{DynMapValueType, Tensor};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn describe(session: &Session) {
    for outlet in session.inputs().iter().chain(session.outputs()) {
        println!("{} {:?}", outlet.name(), outlet.dtype());
    }
}

fn run_dense(environment: &Environment) -> Outcome {
    let mut session = Session::builder(environment)?
        .with_optimization_level(GraphOptimizationLevel::Level3)?
        .with_intra_threads(2)?
        .commit_from_file("dense.onnx")?;
    describe(&session);
    println!("{:?}", session.metadata()?.custom("labels"));
    let x = Tensor::from_array(([2, 3], vec![1f32, 2., 3., 4., 5., 6.]))?;
    let outputs = session.run(ort::inputs!["x" => x])?;
    println!("{:?}", outputs["y"].try_extract_tensor::<f32>()?);
    Ok(())
}

fn run_forest(environment: &Environment) -> Outcome {
    let model = std::fs::read("forest.onnx")?;
    let mut session = Session::builder(environment)?.commit_from_memory(&model)?;
    let flower = Tensor::from_array(([1, 4], vec![6f32, 2.7, 5., 1.6]))?;
    let outputs = session.run(ort::inputs![flower])?;
    println!("{:?}", outputs[0].try_extract_strings()?);
    for row in outputs[1].try_extract_sequence::<DynMapValueType>()? {
        println!("{:?}", row.try_extract_key_values::<String, f32>()?);
    }
    Ok(())
}

fn main() -> Outcome {
    let environment = ort::init().build()?;
    run_dense(&environment)?;
    run_forest(&environment)
}
