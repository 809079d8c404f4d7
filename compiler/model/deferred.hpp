#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace gtm {

/// An array that is filled when an element is first asked for. Safe to share between threads.
template <class Element>
class Deferred {
 public:
  using Elements = std::vector<Element>;

  Deferred(std::size_t size, std::function<void(Elements&)> fill)
      : size_(size), fill_(std::move(fill)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Element* data() const { return elements().data(); }
  const Element& operator[](std::size_t i) const { return elements()[i]; }
  operator const Elements&() const { return elements(); }  // NOLINT(google-explicit-constructor)

 private:
  const Elements& elements() const {
    std::call_once(*filled_, [this] {
      elements_.resize(size_);
      fill_(elements_);
    });
    return elements_;
  }

  std::size_t size_;
  std::function<void(Elements&)> fill_;
  std::unique_ptr<std::once_flag> filled_ = std::make_unique<std::once_flag>();
  mutable Elements elements_;
};

}  // namespace gtm
