// What the hand-written samplers share: input, random draws and timing.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace baseline {

// The command line: NAME=VALUE for each table, each param, `sweeps` and `seed`.
class Arguments {
 public:
  explicit Arguments(std::span<char*> words) {
    for (const std::string word : words) {
      const auto equals = word.find('=');
      if (equals == std::string::npos) throw std::runtime_error("expected NAME=VALUE: " + word);
      values_[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }

  [[nodiscard]] const std::string& text(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) throw std::runtime_error("missing " + name + "=VALUE");
    return found->second;
  }
  [[nodiscard]] double real(const std::string& name) const { return std::stod(text(name)); }
  [[nodiscard]] std::size_t positive(const std::string& name) const {
    const int value = std::stoi(text(name));
    if (value < 1) throw std::runtime_error(name + " must be at least 1");
    return static_cast<std::size_t>(value);
  }

 private:
  std::map<std::string, std::string> values_;
};

// A CSV file of numbers under a header. Integers number the members of each plate from 0.
template <std::size_t Columns, class Cell = int>
struct Table {
  explicit Table(const std::string& path) {
    std::ifstream file(path);
    std::string header;
    std::getline(file, header);
    while (file && !(file >> std::ws).eof()) {
      auto& row = rows.emplace_back();
      for (std::size_t column = 0; column < Columns; ++column) {
        if (column > 0) file.ignore();
        if (!(file >> row[column])) throw std::runtime_error("bad row: " + path);
        if constexpr (std::is_integral_v<Cell>) {
          if (row[column] < 0) throw std::runtime_error("negative number: " + path);
          members[column] = std::max(members[column], static_cast<std::size_t>(row[column]) + 1);
        }
      }
    }
    if (rows.empty()) throw std::runtime_error("no rows could be read from " + path);
  }

  std::vector<std::array<Cell, Columns>> rows;
  std::array<std::size_t, Columns> members{};
};

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns) : columns_(columns), cells_(rows * columns) {}

  std::span<int> operator[](std::size_t row) { return {&cells_[row * columns_], columns_}; }
  std::span<const int> operator[](std::size_t row) const {
    return {&cells_[row * columns_], columns_};
  }
  [[nodiscard]] std::span<const int> cells() const { return cells_; }

 private:
  std::size_t columns_;
  std::vector<int> cells_;
};

class Random {
 public:
  explicit Random(std::size_t seed) : engine_(seed) {}

  int uniform(std::size_t size) { return static_cast<int>(engine_() % size); }

  bool flip(double weight_of_true, double weight_of_false) {
    return below(weight_of_true + weight_of_false) < weight_of_true;
  }

  // Overwrites the weights.
  int draw(std::span<double> weights) {
    std::partial_sum(weights.begin(), weights.end(), weights.begin());
    const auto chosen = std::upper_bound(weights.begin(), weights.end() - 1, below(weights.back()));
    return static_cast<int>(chosen - weights.begin());
  }

  int draw_from_logs(std::span<double> weights) {
    const double largest = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - largest);
    return draw(weights);
  }

 private:
  double below(double limit) { return std::uniform_real_distribution(0.0, limit)(engine_); }

  std::mt19937_64 engine_;
};

// Prints the seconds a sweep, and the final log joint.
template <class Sampler>
int run(int argc, char** argv) {
  try {
    const Arguments arguments({argv + 1, argv + argc});
    const std::size_t sweeps = arguments.positive("sweeps");
    Sampler sampler(arguments);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) sampler.sweep();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(15) << elapsed.count() / static_cast<double>(sweeps) << ' '
              << sampler.log_joint() << '\n';
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace baseline
