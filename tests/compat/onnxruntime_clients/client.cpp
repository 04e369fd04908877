// Uses ONNX Runtime's C++ API on the models in the current folder, and prints all that it sees.
#include <onnxruntime_cxx_api.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <thread>

namespace {

using Names = std::vector<const char *>;
using Shape = std::vector<int64_t>;
using Values = std::vector<Ort::Value>;

template <typename List> void print_list(const List &list) {
    std::cout << " [";
    for (const auto &item : list) {
        std::cout << ' ' << item;
    }
    std::cout << " ]";
}

void print_type(const Ort::TypeInfo &type) {
    std::cout << " kind " << type.GetONNXType();
    if (type.GetONNXType() == ONNX_TYPE_SEQUENCE) {
        print_type(type.GetSequenceTypeInfo().GetSequenceElementType());
    } else if (type.GetONNXType() == ONNX_TYPE_OPTIONAL) {
        print_type(type.GetOptionalTypeInfo().GetOptionalElementType());
    } else if (type.GetONNXType() == ONNX_TYPE_MAP) {
        std::cout << " keys " << type.GetMapTypeInfo().GetMapKeyType();
        print_type(type.GetMapTypeInfo().GetMapValueType());
    } else {
        const auto tensor = type.GetTensorTypeAndShapeInfo();
        std::cout << " of " << tensor.GetElementType();
        print_list(tensor.GetShape());
        print_list(tensor.GetSymbolicDimensions());
    }
}

void print_value(const Ort::Value &value) {
    if (!value.HasValue()) {
        std::cout << " nothing";
        return;
    }
    if (!value.IsTensor()) {
        for (size_t i = 0; i < value.GetCount(); i++) {
            print_value(value.GetValue(static_cast<int>(i), Ort::AllocatorWithDefaultOptions()));
        }
        return;
    }
    print_type(value.GetTypeInfo());
    const auto info = value.GetTensorTypeAndShapeInfo();
    for (size_t i = 0; i < info.GetElementCount(); i++) {
        if (info.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING) {
            std::cout << " '" << value.GetStringTensorElement(i) << "'";
        } else if (info.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64) {
            std::cout << ' ' << value.GetTensorData<int64_t>()[i];
        } else {
            std::cout << ' ' << value.GetTensorData<float>()[i];
        }
    }
}

void print(const char *label, const Values &values) {
    for (const auto &value : values) {
        std::cout << label << ':';
        print_value(value);
        std::cout << '\n';
    }
}

template <typename Action> void print_code(const char *label, Action action) {
    int code = ORT_OK;
    try {
        action();
    } catch (const Ort::Exception &error) {
        code = error.GetOrtErrorCode();
    }
    std::cout << label << ": code " << code << '\n';
}

template <typename... Items> Values values_of(Items... items) {
    Values values;
    (values.push_back(std::move(items)), ...);
    return values;
}

template <typename T> Ort::Value ramp(const Shape &shape, T start = 0, T step = 1) {
    auto value =
        Ort::Value::CreateTensor<T>(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size());
    for (size_t i = 0; i < value.GetTensorTypeAndShapeInfo().GetElementCount(); i++) {
        value.template GetTensorMutableData<T>()[i] = start + (step * static_cast<T>(i));
    }
    return value;
}

Ort::Value borrow(void *data, size_t size, const Shape &shape) {
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor(memory, data, size, shape.data(), shape.size(),
                                    ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
}

Values run(Ort::Session &session, const Names &names, const Values &inputs, const Names &outputs,
           const Ort::RunOptions &options = Ort::RunOptions{nullptr}) {
    return session.Run(options, names.data(), inputs.data(), inputs.size(), outputs.data(),
                       outputs.size());
}

void run_into(Ort::Session &session, const Values &inputs, Values &outputs) {
    const char *input = "x";
    const char *output = "y";
    session.Run(Ort::RunOptions(), &input, inputs.data(), 1, &output, outputs.data(), 1);
}

Ort::Session open(const Ort::Env &env, const char *path) {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(2).SetInterOpNumThreads(1).DisableMemPattern().SetLogId("test");
    options.SetGraphOptimizationLevel(ORT_ENABLE_ALL).AddConfigEntry("some.key", "some value");
    Ort::Session session(env, path, options.Clone());
    std::cout << path << ": " << options.Clone().GetConfigEntry("some.key");
    print_list(session.GetInputNames());
    print_list(session.GetOutputNames());
    for (size_t i = 0; i < session.GetOverridableInitializerCount(); i++) {
        const Ort::AllocatorWithDefaultOptions allocator;
        std::cout << ' ' << session.GetOverridableInitializerNameAllocated(i, allocator).get();
    }
    for (size_t i = 0; i < session.GetInputCount(); i++) {
        print_type(session.GetInputTypeInfo(i));
    }
    for (size_t i = 0; i < session.GetOutputCount(); i++) {
        print_type(session.GetOutputTypeInfo(i));
    }
    std::cout << " version " << session.GetModelMetadata().GetVersion() << '\n';
    return session;
}

std::string read(const char *path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

void try_metadata(const Ort::Env &env) {
    const auto metadata = open(env, "dense.onnx").GetModelMetadata();
    const Ort::AllocatorWithDefaultOptions allocator;
    std::cout << "metadata: " << metadata.GetProducerNameAllocated(allocator).get() << ' '
              << metadata.GetGraphNameAllocated(allocator).get() << ' '
              << metadata.GetDomainAllocated(allocator).get() << ' '
              << metadata.GetDescriptionAllocated(allocator).get();
    for (const auto &key : metadata.GetCustomMetadataMapKeysAllocated(allocator)) {
        std::cout << ' ' << key.get() << ' '
                  << metadata.LookupCustomMetadataMapAllocated(key.get(), allocator).get();
    }
    std::cout << ' ' << !metadata.LookupCustomMetadataMapAllocated("absent", allocator) << '\n';
}

void try_tensors(Ort::Session &session) {
    auto first = run(session, {"x"}, values_of(ramp<float>({2, 3})), {"y", "same", "size"});
    print("other rows", run(session, {"x"}, values_of(ramp<float>({3, 3}, -4)), {"size", "y"}));
    first[1].At<float>({1, 2}) = 77;
    print("kept", first);
    print("no rows", run(session, {"x"}, values_of(ramp<float>({0, 3})), {"same"}));
    print("twice", run(session, {"x"}, values_of(ramp<float>({1, 3})), {"y", "y"}));
    print("overridden", run(session, {"x", "bias"},
                            values_of(ramp<float>({1, 3}), ramp<float>({3}, 100)), {"y"}));

    std::vector<float> row = {1, -2, 3};
    const auto borrowed = values_of(borrow(row.data(), 12, {1, 3}));
    const auto before = run(session, {"x"}, borrowed, {"y", "same"});
    row[0] = 9;
    print("before the change", before);
    print("after the change", run(session, {"x"}, borrowed, {"y"}));

    std::vector<char> bytes(13);
    std::memcpy(&bytes[1], row.data(), 12);
    print("unaligned", run(session, {"x"}, values_of(borrow(&bytes[1], 12, {1, 3})), {"y"}));

    auto outputs = values_of(ramp<float>({1, 3}));
    run_into(session, borrowed, outputs);
    print("preallocated", outputs);
}

void try_mistakes(const Ort::Env &env, Ort::Session &session) {
    const auto good = values_of(ramp<float>({1, 3}));
    print_code("input name", [&] { run(session, {"z"}, good, {"y"}); });
    print_code("output name", [&] { run(session, {"x"}, good, {"z"}); });
    print_code("intermediate", [&] { run(session, {"x"}, good, {"product"}); });
    print_code("no outputs", [&] { run(session, {"x"}, good, {}); });
    print_code("size", [&] { run(session, {"x"}, values_of(ramp<float>({1, 4})), {"y"}); });
    print_code("rank", [&] { run(session, {"x"}, values_of(ramp<float>({3})), {"y"}); });
    print_code("type", [&] { run(session, {"x"}, values_of(ramp<int64_t>({1, 3})), {"y"}); });
    auto too_wide = values_of(ramp<float>({1, 4}));
    print_code("output size", [&] { run_into(session, good, too_wide); });
    auto integers = values_of(ramp<int64_t>({1, 3}));
    print_code("output type", [&] { run_into(session, good, integers); });
    float one = 1;
    print_code("short buffer", [&] { borrow(&one, 4, {2}); });
    print_code("negative size", [&] { borrow(&one, 4, {-1}); });
    print_code("index", [&] { session.GetInputTypeInfo(5); });
    print_code("no file", [&] { open(env, "absent.onnx"); });
    print_code("no model", [&] { open(env, "text.onnx"); });
    print("afterwards", run(session, {"x"}, good, {"y"}));
}

void try_binding(Ort::Session &session) {
    Ort::IoBinding binding(session);
    binding.BindOutput("y", ramp<float>({2, 3}));
    binding.BindOutput("same", Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault));
    for (const float start : {1.0F, 5.0F}) {
        binding.BindInput("x", ramp<float>({2, 3}, start));
        session.Run(Ort::RunOptions(), binding);
        print_list(binding.GetOutputNames());
        print("bound", binding.GetOutputValues());
    }
}

void try_threads(Ort::Session &session) {
    std::atomic<int> right{0};
    const Ort::RunOptions options;
    std::vector<std::thread> threads(8);
    for (size_t id = 0; id < threads.size(); id++) {
        threads[id] = std::thread([&, id] {
            const std::vector<Names> selections = {
                {"y"}, {"y", "same"}, {"y", "size"}, {"y", "same", "size"}, {"y", "size", "same"}};
            for (size_t i = 0; i < 200; i++) {
                const auto number = static_cast<float>((1000 * id) + i);
                const auto rows = static_cast<int64_t>(1 + (i % 3));
                const auto outputs =
                    run(session, {"x"}, values_of(ramp<float>({rows, 3}, number, 0)),
                        selections[i % 5], options);
                right += outputs[0].GetTensorData<float>()[0] == (12 * number) + 1;
            }
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    std::cout << "threads: " << right << '\n';
}

void try_termination(const Ort::Env &env) {
    auto session = open(env, "loop.onnx");
    Ort::RunOptions options;
    const auto count_to = [&](int64_t count) {
        return run(session, {"count"}, values_of(ramp<int64_t>({}, count)), {"total"}, options);
    };
    std::thread stopper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        options.SetTerminate();
    });
    print_code("terminated meanwhile", [&] { count_to(INT64_MAX); });
    stopper.join();
    print_code("terminated before", [&] { count_to(3); });
    options.UnsetTerminate();
    print("resumed", count_to(3));
}

void try_strings_and_containers(const Ort::Env &env) {
    auto session = open(env, "containers.onnx");
    const Names words = {"zebra", "", "größe"};
    const int64_t count = 3;
    auto text = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), &count, 1,
                                         ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
    text.FillStringTensor(words.data(), words.size());
    print("map", values_of(Ort::Value::CreateMap(text, ramp<float>({3}))));
    print("repeated keys",
          values_of(Ort::Value::CreateMap(ramp<int64_t>({3}, 7, 0), ramp<float>({3}))));
    auto list = Ort::Value::CreateSequence(values_of(ramp<float>({2}), ramp<float>({3}, 5)));
    auto inputs = values_of(std::move(text), std::move(list));
    const Names outputs = {"doubled", "longer", "maybe_out"};
    print("without the optional", run(session, {"text", "list"}, inputs, outputs));
    inputs.push_back(ramp<float>({2}, 8));
    print("with the optional", run(session, {"text", "list", "maybe"}, inputs, outputs));

    auto forest = open(env, "forest.onnx");
    print("forest", run(forest, {"x"}, values_of(ramp<float>({3, 4}, 0.5F, 0.5F)),
                        {"output_label", "output_probability"}));
}

void try_memory(const Ort::Env &env) {
    Ort::SessionOptions options;
    std::string weights = read("weights.bin");
    options.AddExternalInitializersFromFilesInMemory({"lent.bin"}, {weights.data()},
                                                     {weights.size()});
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
    std::string model = read("external.onnx");
    Ort::Session session(env, model.data(), model.size(), options);
    model.assign(model.size(), 0);
    print("from memory", run(session, {"x"}, values_of(ramp<float>({1, 3})), {"y"}));
}

} // namespace

int main() try {
    const Ort::Env env(ORT_LOGGING_LEVEL_FATAL, "client");
    std::cout << "last provider: " << Ort::GetAvailableProviders().back() << '\n';
    auto session = open(env, "dense.onnx");
    try_metadata(env);
    try_tensors(session);
    try_mistakes(env, session);
    try_binding(session);
    try_threads(session);
    try_termination(env);
    try_strings_and_containers(env);
    try_memory(env);
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
