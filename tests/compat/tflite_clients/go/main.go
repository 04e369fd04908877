// Runs two models through a published binding: client MODEL INPUT OUTPUT WORDS_MODEL
package main

import (
	"os"

	"github.com/mattn/go-tflite"
	"github.com/mattn/go-tflite/delegates/xnnpack"
)

func require(holds bool) {
	if !holds {
		panic("a call failed")
	}
}

func load(path string) *tflite.Interpreter {
	model := tflite.NewModelFromFile(path)
	defer model.Delete()
	options := tflite.NewInterpreterOptions()
	defer options.Delete()
	options.SetErrorReporter(func(message string, _ interface{}) { println(message) }, nil)
	options.AddDelegate(xnnpack.New(xnnpack.DelegateOptions{NumThreads: 2}))
	interpreter := tflite.NewInterpreter(model, options)
	require(interpreter != nil && interpreter.AllocateTensors() == tflite.OK)
	return interpreter
}

func classify(path, from, to string) {
	interpreter := load(path)
	defer interpreter.Delete()
	pixels, err := os.ReadFile(from)
	require(err == nil && interpreter.GetInputTensor(0).CopyFromBuffer(pixels) == tflite.OK)
	require(interpreter.Invoke() == tflite.OK)
	output := interpreter.GetOutputTensor(0)
	scores := make([]byte, output.ByteSize())
	require(output.CopyToBuffer(scores) == tflite.OK && os.WriteFile(to, scores, 0o600) == nil)
}

func printWords(path string) {
	interpreter := load(path)
	defer interpreter.Delete()
	var buffer tflite.DynamicBuffer
	for _, word := range []string{"moss", "", "fern"} {
		buffer.AddString(word)
	}
	buffer.WriteToTensorAsVector(interpreter.GetInputTensor(0))
	require(interpreter.Invoke() == tflite.OK)
	output := interpreter.GetOutputTensor(0)
	for i := 0; i < output.Dim(0); i++ {
		os.Stdout.WriteString("[" + output.GetString(i) + "]")
	}
	require(interpreter.GetSignatureRunner("100%s") == nil)
}

func main() {
	classify(os.Args[1], os.Args[2], os.Args[3])
	printWords(os.Args[4])
}
