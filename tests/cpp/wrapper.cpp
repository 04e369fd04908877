/* Uses all of lichen.hpp, from within examples/digits. ONNX Runtime computed expected.npy. */
#include <lichen.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

#define CHECK(condition) check(condition, __LINE__)
#define CHECK_THROWS(expression, code, words)                                                      \
    check_throws([&] { (void)(expression); }, code, words, __LINE__)

using lichen::Model;
using lichen::Session;
using lichen::Shape;
using lichen::Tensor;
using lichen::Value;

namespace {

void check(bool condition, int line) {
    if (!condition) {
        throw std::logic_error("the check on line " + std::to_string(line) + " failed");
    }
}

template <typename Action>
void check_throws(Action action, lichen_status code, const std::string &words, int line) {
    try {
        action();
    } catch (const lichen::Error &error) {
        std::cout << line << ": " << error.what() << '\n';
        check(error.code() == code, line);
        check(std::string(error.what()).find(words) != std::string::npos, line);
        return;
    }
    check(false, line);
}

bool is_expected(const Tensor<float> &scores) {
    const Tensor<float> expected(Value::load("expected.npy"));
    const auto is_close = [](float a, float b) { return std::fabs(a - b) < 1e-4F; };
    return scores.shape() == expected.shape() &&
           std::equal(scores.begin(), scores.end(), expected.begin(), is_close);
}

Tensor<float> classify(const Model &model) {
    Session session(model);
    session.set_input(model.inputs().at(0).name, Value::load("input.npy"));
    session.run();
    return session.output<float>(model.outputs().at(0).name);
}

void models_open_from_paths_and_memory() {
    lichen::Options options;
    options.set(LICHEN_OPTION_THREADS, 3).set_text(LICHEN_OPTION_DEVICE, "cpu");
    const Model model("digits.onnx", options);
    CHECK(lichen_model_measure(model.get(), LICHEN_MODEL_THREADS) == 3);
    CHECK(model.inputs().size() == 1);
    CHECK(is_expected(classify(model)));

    std::ifstream file("digits.onnx", std::ios::binary);
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    CHECK(is_expected(classify(Model(bytes.data(), bytes.size()))));
}

void outputs_outlast_later_runs_and_borrowed_inputs_may_change() {
    const Tensor<float> seven(Value::load("input.npy"));
    std::vector<float> pixels(seven.begin(), seven.end());
    Session opened(Model("digits.onnx"));
    Session session = std::move(opened);
    session.set_input(Tensor<float>::borrow(seven.shape(), pixels.data()));
    session.run();
    const Tensor<float> first = session.output<float>(0);

    std::fill(pixels.begin(), pixels.end(), 0.0F);
    session.cancel();
    session.reset_state();
    session.run();
    CHECK(is_expected(first));
    CHECK(!is_expected(session.output<float>(0)));
}

void values_are_shared_and_typed() {
    Tensor<int64_t> numbers({2, 2}, {1, 2, 3, 4});
    const Value shared = numbers;
    CHECK(shared.get() == numbers.get());
    numbers = Tensor<int64_t>({}, {0});
    CHECK(numbers.shape().empty() && numbers.size() == 1 && numbers[0] == 0);
    CHECK(shared.shape() == Shape({2, 2}) && Tensor<int64_t>(shared)[3] == 4);

    const bool flags[] = {false, true};
    CHECK(Tensor<bool>::copy({2}, flags)[1]);
    const Tensor<lichen_string> words({2}, {{"moss", 4}, {"bark", 4}});
    CHECK(std::string(words[1].bytes, words[1].size) == "bark");

    const lichen_value *items[] = {shared.get(), words.get()};
    const Value sequence = Value::adopt(
        lichen::call(lichen_value_create_container, LICHEN_SEQUENCE, items, size_t{1}));
    CHECK(sequence.item(0).get() == shared.get());
    CHECK_THROWS(sequence.item(1), LICHEN_ERROR_ARGUMENT, "no item 1");
    CHECK_THROWS(Tensor<float>(sequence), LICHEN_ERROR_ARGUMENT, "found no tensor");
    CHECK_THROWS(Tensor<float>(shared), LICHEN_ERROR_ARGUMENT, "found int64");
    CHECK_THROWS(Tensor<float>({2, 3}, {1, 2}), LICHEN_ERROR_ARGUMENT, "[2, 3] does not hold 2");
}

void errors_name_their_cause() {
    CHECK_THROWS(Model("absent.onnx"), LICHEN_ERROR_FILE, "absent.onnx");
    CHECK_THROWS(Model(std::string("digits.onnx\0x", 13)), LICHEN_ERROR_ARGUMENT, "null");
    Session session(Model("digits.onnx"));
    const Value input = Value::load("input.npy");
    CHECK_THROWS(session.set_input("typo", input), LICHEN_ERROR_INPUT, "typo");
    CHECK_THROWS(session.output(0), LICHEN_ERROR_ARGUMENT, "until a run");
    session.set_input(input);
    session.run();
    CHECK_THROWS(session.output(5), LICHEN_ERROR_ARGUMENT, "no output 5");
    CHECK_THROWS(session.output("typo"), LICHEN_ERROR_ARGUMENT, "'typo'");
    CHECK(is_expected(session.output<float>(0)));
}

void a_chain_filters_an_image() {
    std::vector<float> spike(25);
    spike[12] = 9;
    lichen::Chain chain;
    chain.add_filter("convolve").set("kernel", Tensor<float>({1, 3}, {1, 2, 1}));
    chain.add_filter("maximum").set("radius", 1).set("window", "square");
    const lichen_image input = lichen::image(spike.data(), 5, 5);
    const lichen_image planned = chain.plan(input);
    CHECK(planned.type == LICHEN_F32 && planned.width == 5 && planned.height == 5);

    std::vector<float> result(25);
    chain.cancel();
    chain.run(input, lichen::image(result.data(), 5, 5));
    const std::vector<float> middle_row(result.begin() + 10, result.begin() + 15);
    CHECK(middle_row == std::vector<float>({9, 18, 18, 18, 9}));
    CHECK_THROWS(chain.add_filter("typo"), LICHEN_ERROR_ARGUMENT, "typo");
    CHECK_THROWS(chain.add_model(Model("digits.onnx")).set("typo", 1), LICHEN_ERROR_ARGUMENT,
                 "typo");
}

} // namespace

int main() {
    try {
        models_open_from_paths_and_memory();
        outputs_outlast_later_runs_and_borrowed_inputs_may_change();
        values_are_shared_and_typed();
        errors_name_their_cause();
        a_chain_filters_an_image();
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
