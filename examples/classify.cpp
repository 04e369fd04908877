/* Runs a classifier on a .npy file, and prints the class with the highest score. */
#include <lichen.hpp>

#include <algorithm>
#include <iostream>

int main(int argc, char *argv[]) {
    if (argc != 3) {
        std::cerr << "usage: classify MODEL INPUT.npy\n";
        return 2;
    }
    try {
        const lichen::Model model(argv[1]);
        lichen::Session session(model);
        session.set_input(lichen::Value::load(argv[2]));
        session.run();
        const lichen::Tensor<float> scores = session.output<float>(0);
        std::cout << std::max_element(scores.begin(), scores.end()) - scores.begin() << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
