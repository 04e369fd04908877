module client

go 1.19

require github.com/mattn/go-tflite v1.0.10

require github.com/mattn/go-pointer v0.0.1 // indirect
