/* lichen for C++11: handles that release themselves, typed tensors, and exceptions.
 *
 *     lichen::Session session(lichen::Model("resnet50.onnx"));
 *     session.set_input("input", lichen::Tensor<float>({1, 3, 224, 224}, pixels));
 *     session.run();
 *     lichen::Tensor<float> scores = session.output<float>(0);
 *
 * All of it is inline, so nothing of C++ crosses into the library. Each class's get() gives its C
 * handle, for the functions that have no wrapper; lichen.h says what everything means. */
#ifndef LICHEN_HPP
#define LICHEN_HPP

#include "lichen.h"
#include "lichen_image.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace lichen {

/* ---- Errors --------------------------------------------------------------------------------- */

class Error : public std::runtime_error {
  public:
    Error(lichen_status code, const std::string &message)
        : std::runtime_error(message), code_(code) {
    }

    lichen_status code() const noexcept {
        return code_;
    }

  private:
    lichen_status code_;
};

namespace detail {

template <typename Handle> using Owner = std::unique_ptr<Handle, void (*)(Handle *)>;

template <lichen_type Type> struct TypeIs : std::integral_constant<lichen_type, Type> {};

inline bool has_failed(lichen_status status) {
    return status != LICHEN_OK;
}

inline bool has_failed(const void *handle) {
    return handle == nullptr;
}

/* The library would read only as far as a null character, and so take other text. */
inline const char *text(const std::string &given) {
    if (given.find('\0') != std::string::npos) {
        throw Error(LICHEN_ERROR_ARGUMENT, "a name, path or setting holds a null character");
    }
    return given.c_str();
}

inline void check_index(size_t index, size_t count, const std::string &what) {
    if (index >= count) {
        throw Error(LICHEN_ERROR_ARGUMENT, "there is no " + what + " " + std::to_string(index) +
                                               "; the count is " + std::to_string(count));
    }
}

template <typename Handle>
std::vector<lichen_value_info> list(const Handle *handle,
                                    const lichen_value_info *(*item)(const Handle *, size_t)) {
    std::vector<lichen_value_info> items;
    while (const lichen_value_info *next = item(handle, items.size())) {
        items.push_back(*next);
    }
    return items;
}

} // namespace detail

/* Calls a C function that takes a lichen_error last, and throws if it fails:
 *
 *     lichen::call(lichen_session_prepare, session.get()); */
template <typename Function, typename... Arguments>
auto call(Function function, Arguments... arguments) -> decltype(function(arguments..., nullptr)) {
    lichen_error error;
    const auto result = function(arguments..., &error);
    if (detail::has_failed(result)) {
        throw Error(error.code, error.message);
    }
    return result;
}

/* ---- Values --------------------------------------------------------------------------------- */

/* The lichen_type of a C++ type. Specialise it for your own, such as a half-precision float. */
template <typename Element> struct TypeOf;
template <> struct TypeOf<float> : detail::TypeIs<LICHEN_F32> {};
template <> struct TypeOf<double> : detail::TypeIs<LICHEN_F64> {};
template <> struct TypeOf<bool> : detail::TypeIs<LICHEN_BOOL> {};
template <> struct TypeOf<int8_t> : detail::TypeIs<LICHEN_I8> {};
template <> struct TypeOf<int16_t> : detail::TypeIs<LICHEN_I16> {};
template <> struct TypeOf<int32_t> : detail::TypeIs<LICHEN_I32> {};
template <> struct TypeOf<int64_t> : detail::TypeIs<LICHEN_I64> {};
template <> struct TypeOf<uint8_t> : detail::TypeIs<LICHEN_U8> {};
template <> struct TypeOf<uint16_t> : detail::TypeIs<LICHEN_U16> {};
template <> struct TypeOf<uint32_t> : detail::TypeIs<LICHEN_U32> {};
template <> struct TypeOf<uint64_t> : detail::TypeIs<LICHEN_U64> {};
template <> struct TypeOf<lichen_string> : detail::TypeIs<LICHEN_STRING> {};

using Shape = std::vector<int64_t>;

/* A tensor or container, which depends on no model or session. Copies share it. */
class Value {
  public:
    /* Takes over a handle that the caller owns. */
    static Value adopt(lichen_value *owned) {
        return Value(owned);
    }

    /* Keeps a borrowed handle alive. */
    static Value retain(const lichen_value *borrowed) {
        return Value(lichen_value_retain(borrowed));
    }

    /* The first tensor in a .npy, .npz or .pb file. */
    static Value load(const std::string &path) {
        const detail::Owner<lichen_tensor_file> file(
            call(lichen_tensor_file_open, detail::text(path)), lichen_tensor_file_release);
        detail::check_index(0, lichen_tensor_file_count(file.get()), "tensor");
        return retain(lichen_tensor_file_value(file.get(), 0));
    }

    Value(const Value &other) noexcept : Value(lichen_value_retain(other.get())) {
    }

    Value(Value &&) noexcept = default;

    Value &operator=(Value other) noexcept {
        handle_.swap(other.handle_);
        return *this;
    }

    lichen_kind kind() const noexcept {
        return lichen_value_kind(get());
    }

    lichen_type type() const noexcept {
        return lichen_value_type(get());
    }

    Shape shape() const {
        const int64_t *sizes = lichen_value_shape(get());
        return Shape(sizes, sizes + lichen_value_rank(get()));
    }

    /* The elements of a tensor, or the items of a container. */
    size_t size() const noexcept {
        return lichen_value_count(get());
    }

    Value item(size_t index) const {
        detail::check_index(index, kind() == LICHEN_TENSOR ? 0 : size(), "item");
        return retain(lichen_value_item(get(), index));
    }

    const lichen_value *get() const noexcept {
        return handle_.get();
    }

  private:
    explicit Value(lichen_value *owned) noexcept : handle_(owned, lichen_value_release) {
    }

    detail::Owner<lichen_value> handle_;
};

/* A value that is known to be a tensor of these elements, in row-major order. */
template <typename Element> class Tensor : public Value {
  public:
    /* Throws if the value is anything else. */
    explicit Tensor(Value value) : Value(std::move(value)) {
        if (kind() != LICHEN_TENSOR || type() != TypeOf<Element>::value) {
            const std::string found =
                kind() == LICHEN_TENSOR ? lichen_type_name(type()) : "no tensor";
            throw Error(LICHEN_ERROR_ARGUMENT, "found " + found + ", but expected a tensor of " +
                                                   lichen_type_name(TypeOf<Element>::value));
        }
    }

    /* Copies the elements, which must be as many as the shape holds. */
    Tensor(const Shape &shape, const std::vector<Element> &elements)
        : Tensor(copy(shape, counted(shape, elements))) {
    }

    static Tensor copy(const Shape &shape, const Element *elements) {
        return make(lichen_value_create, shape, elements);
    }

    /* The elements must outlive the tensor and its use as an input. They may change between runs.
     */
    static Tensor borrow(const Shape &shape, const Element *elements) {
        return make(lichen_value_wrap, shape, elements);
    }

    const Element *data() const noexcept {
        return static_cast<const Element *>(lichen_value_data(get()));
    }

    const Element *begin() const noexcept {
        return data();
    }

    const Element *end() const noexcept {
        return data() + size();
    }

    const Element &operator[](size_t index) const noexcept {
        return data()[index];
    }

  private:
    template <typename Maker>
    static Tensor make(Maker maker, const Shape &shape, const Element *elements) {
        const int32_t rank = static_cast<int32_t>(shape.size());
        return Tensor(adopt(call(maker, TypeOf<Element>::value, shape.data(), rank, elements)));
    }

    static const Element *counted(const Shape &shape, const std::vector<Element> &elements) {
        double count = 1; /* A product of integers could overflow. */
        std::string sizes;
        for (const int64_t size : shape) {
            count *= static_cast<double>(size);
            sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
        }
        if (count != static_cast<double>(elements.size())) {
            throw Error(LICHEN_ERROR_ARGUMENT, "the shape [" + sizes + "] does not hold " +
                                                   std::to_string(elements.size()) + " elements");
        }
        return elements.data();
    }
};

/* ---- Models and sessions -------------------------------------------------------------------- */

class Options {
  public:
    Options() : handle_(call(lichen_options_create), lichen_options_release) {
    }

    Options &set(lichen_option option, int64_t value) {
        call(lichen_options_set, get(), option, value);
        return *this;
    }

    Options &set_text(lichen_option option, const std::string &value) {
        call(lichen_options_set_text, get(), option, detail::text(value));
        return *this;
    }

    lichen_options *get() const noexcept {
        return handle_.get();
    }

  private:
    detail::Owner<lichen_options> handle_;
};

/* Constant, so any number of threads may use it. Copies share it. */
class Model {
  public:
    explicit Model(const std::string &path, const Options &options = Options())
        : handle_(call(lichen_model_open, detail::text(path), options.get()),
                  lichen_model_release) {
    }

    Model(const void *bytes, size_t size, lichen_ownership ownership = LICHEN_COPY,
          const Options &options = Options())
        : handle_(call(lichen_model_open_memory, bytes, size, ownership, options.get()),
                  lichen_model_release) {
    }

    /* What these point to is valid as long as the model. */
    std::vector<lichen_value_info> inputs() const {
        return detail::list(get(), lichen_model_input);
    }

    std::vector<lichen_value_info> outputs() const {
        return detail::list(get(), lichen_model_output);
    }

    lichen_model *get() const noexcept {
        return handle_.get();
    }

  private:
    std::shared_ptr<lichen_model> handle_;
};

/* For one thread at a time. It keeps its model alive. */
class Session {
  public:
    explicit Session(const Model &model)
        : handle_(call(lichen_session_create, model.get()), lichen_session_release) {
    }

    void set_input(const std::string &name, const Value &value) {
        call(lichen_session_set_input_value, get(), detail::text(name), value.get());
    }

    /* For a model with one input. */
    void set_input(const Value &value) {
        call(lichen_session_set_input_value, get(), nullptr, value.get());
    }

    void run() {
        call(lichen_session_run, get());
    }

    /* An output of the last run. Later runs leave it untouched. */
    Value output(size_t index) const {
        detail::check_index(index, lichen_session_output_count(get()), "output");
        const lichen_value *value = lichen_session_output(get(), index);
        if (value == nullptr) {
            throw Error(LICHEN_ERROR_ARGUMENT, "there are no outputs until a run has succeeded");
        }
        return Value::retain(value);
    }

    Value output(const std::string &name) const {
        for (size_t index = 0; index < lichen_session_output_count(get()); index++) {
            const lichen_value_info *info = lichen_session_output_info(get(), index);
            if (name == info->name || (info->alias != nullptr && name == info->alias)) {
                return output(index);
            }
        }
        throw Error(LICHEN_ERROR_ARGUMENT, "there is no output named '" + name + "'");
    }

    template <typename Element> Tensor<Element> output(size_t index) const {
        return Tensor<Element>(output(index));
    }

    template <typename Element> Tensor<Element> output(const std::string &name) const {
        return Tensor<Element>(output(name));
    }

    void reset_state() noexcept {
        lichen_session_reset_state(get());
    }

    /* Any thread may call this, to make the run in progress throw. */
    void cancel() noexcept {
        lichen_session_cancel(get());
    }

    lichen_session *get() const noexcept {
        return handle_.get();
    }

  private:
    detail::Owner<lichen_session> handle_;
};

/* ---- Images --------------------------------------------------------------------------------- */

/* Describes pixels that lie row by row without gaps, with each pixel's bands together. */
template <typename Sample>
lichen_image image(const Sample *pixels, int64_t width, int64_t height, int64_t bands = 1) {
    lichen_image described = lichen_image();
    described.struct_size = sizeof described;
    described.type = TypeOf<Sample>::value;
    described.width = width;
    described.height = height;
    described.bands = bands;
    described.pixels = const_cast<Sample *>(pixels);
    return described;
}

/* Part of a chain, and valid as long as that. */
class Stage {
  public:
    explicit Stage(lichen_stage *borrowed) noexcept : handle_(borrowed) {
    }

    Stage set(const std::string &name, const std::string &value) {
        call(lichen_stage_set, get(), detail::text(name), detail::text(value));
        return *this;
    }

    Stage set(const std::string &name, double number) {
        call(lichen_stage_set_numbers, get(), detail::text(name), &number, size_t{1});
        return *this;
    }

    Stage set(const std::string &name, const Value &tensor) {
        call(lichen_stage_set_tensor, get(), detail::text(name), tensor.get());
        return *this;
    }

    lichen_stage *get() const noexcept {
        return handle_;
    }

  private:
    lichen_stage *handle_;
};

/* For one thread at a time. It keeps its models alive. */
class Chain {
  public:
    explicit Chain(const Options &options = Options())
        : handle_(call(lichen_chain_create, options.get()), lichen_chain_release) {
    }

    Stage add_filter(const std::string &name) {
        return Stage(call(lichen_chain_add_filter, get(), detail::text(name)));
    }

    Stage add_model(const Model &model) {
        return Stage(call(lichen_chain_add_model, get(), model.get()));
    }

    /* The output that such an input gives, without its pixels. */
    lichen_image plan(const lichen_image &input) {
        lichen_image output = lichen_image();
        output.struct_size = sizeof output;
        call(lichen_chain_plan, get(), &input, &output);
        return output;
    }

    void run(const lichen_image &input, const lichen_image &output) {
        call(lichen_chain_run, get(), &input, &output);
    }

    /* Any thread may call this, to make the run in progress throw. */
    void cancel() noexcept {
        lichen_chain_cancel(get());
    }

    lichen_chain *get() const noexcept {
        return handle_.get();
    }

  private:
    detail::Owner<lichen_chain> handle_;
};

} // namespace lichen

#endif
