// The elements of a GDML file, in mm, radians and MeV.
#pragma once

#include <G4RotationMatrix.hh>
#include <G4ThreeVector.hh>

#include <cctype>
#include <cmath>
#include <cstdio>
#include <string>

namespace navray::detail {

inline std::string digits(double number) {
    char text[32];
    std::snprintf(text, sizeof text, "%.17g", number);
    // A graphical session may have set a locale with a decimal comma.
    for (char &letter : text) letter = letter == ',' ? '.' : letter;
    return text;
}

class Element {
  public:
    explicit Element(const std::string &tag) : tag_(tag) {}

    Element &set(const std::string &name, const std::string &value) {
        attributes_ += ' ' + name + "=\"" + value + '"';
        return *this;
    }
    Element &set(const std::string &name, double value) { return set(name, digits(value)); }
    Element &set(const G4ThreeVector &vector) {
        return set("x", vector.x()).set("y", vector.y()).set("z", vector.z());
    }
    Element &add(const Element &child) {
        children_ += child.text();
        return *this;
    }
    Element &refer(const std::string &tag, const std::string &name) {
        return add(Element(tag).set("ref", name));
    }

    // GDML's angles give `rotation` as turns about x, then y, then z.
    Element &place(const G4ThreeVector &position, const G4RotationMatrix &rotation,
                   const std::string &prefix = "") {
        if (position.mag2() > 0) add(Element(prefix + "position").set(position));
        if (rotation.isIdentity()) return *this;
        const double cos_y = std::hypot(rotation.xx(), rotation.yx());
        const double z = cos_y > 1e-14 ? std::atan2(rotation.yx(), rotation.xx()) : 0;
        // Taking x from what z leaves keeps its digits where y is a right angle.
        const G4RotationMatrix rest = G4RotationMatrix(rotation).rotateZ(-z);
        const double x = std::atan2(-rest.yz(), rest.yy()), y = std::atan2(-rotation.zx(), cos_y);
        return add(Element(prefix + "rotation").set({x, y, z}));
    }

    std::string text() const {
        const std::string start = '<' + tag_ + attributes_;
        return children_.empty() ? start + "/>\n" : start + ">\n" + children_ + "</" + tag_ + ">\n";
    }

  private:
    std::string tag_, attributes_, children_;
};

// Geant4's names may be anything, and need not differ.
class Names {
  public:
    // The suffix looks like an address, which navray's messages leave out.
    std::string unique(const std::string &name) {
        char suffix[24];
        std::snprintf(suffix, sizeof suffix, "0xa%06zx", count_++);
        return plain(name) + suffix;
    }

    // One that an optics file can tell from all others.
    std::string numbered(const std::string &name) {
        return plain(name) + '.' + std::to_string(count_++);
    }

  private:
    static std::string plain(std::string name) {
        for (char &letter : name)
            if (letter < 0 || !(std::isalnum(letter) || letter == '-' || letter == '.'))
                letter = '_';
        return name.empty() ? "unnamed" : name;
    }

    size_t count_ = 0;
};

} // namespace navray::detail
