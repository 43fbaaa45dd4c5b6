// How the offload speaks to its user.
#pragma once

#include <G4Exception.hh>
#include <G4ios.hh>
#include <navray.h>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <typeinfo>

namespace navray::detail {

[[noreturn]] inline void stop(const std::string &cause) {
    const std::string text =
        cause + "\nWith /navray/offload off, Geant4 tracks all photons itself.";
    G4Exception("navray::OpticalPhysics", "navray001", FatalException, text.c_str());
    // An application's handler may ask to go on, but the results would be wrong.
    std::abort();
}

inline void check(navray_status status) {
    if (status != NAVRAY_OK) stop(navray_last_error());
}

inline std::string in_quotes(const std::string &name) { return '"' + name + '"'; }

template <class Object> std::string class_name(const Object &object) {
    const char *mangled = typeid(object).name();
    const std::unique_ptr<char, void (*)(void *)> name(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : mangled;
}

// The items of one of the C interface's lists.
template <class Item> struct Span {
    template <class Handle>
    Span(navray_status (*get)(const Handle *, const Item **, size_t *), const Handle *handle) {
        check(get(handle, &first, &size));
    }
    const Item *begin() const { return first; }
    const Item *end() const { return first + size; }
    const Item &operator[](size_t index) const { return first[index]; }

    const Item *first = nullptr;
    size_t size = 0;
};

template <class Handle> using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

} // namespace navray::detail
