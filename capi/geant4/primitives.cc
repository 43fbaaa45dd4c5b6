#include "primitives.hh"

#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4CutTubs.hh>
#include <G4Ellipsoid.hh>
#include <G4EllipticalCone.hh>
#include <G4EllipticalTube.hh>
#include <G4Hype.hh>
#include <G4Orb.hh>
#include <G4Para.hh>
#include <G4Paraboloid.hh>
#include <G4Sphere.hh>
#include <G4Torus.hh>
#include <G4Trap.hh>
#include <G4Trd.hh>
#include <G4Tubs.hh>
#include <G4TwistedBox.hh>
#include <G4TwistedTrap.hh>
#include <G4TwistedTrd.hh>
#include <G4TwistedTubs.hh>

namespace navray::detail {

namespace {

Element sized(const char *tag, std::initializer_list<std::pair<const char *, double>> sizes) {
    Element element(tag);
    for (const auto &[name, size] : sizes) element.set(name, size);
    return element;
}

} // namespace

std::optional<Element> primitive(const G4VSolid &solid, const std::string &type) {
    if (type == "G4Box") {
        const auto &it = static_cast<const G4Box &>(solid);
        return sized("box", {{"x", 2 * it.GetXHalfLength()},
                             {"y", 2 * it.GetYHalfLength()},
                             {"z", 2 * it.GetZHalfLength()}});
    }
    if (type == "G4Tubs") {
        const auto &it = static_cast<const G4Tubs &>(solid);
        return sized("tube", {{"rmin", it.GetInnerRadius()},
                              {"rmax", it.GetOuterRadius()},
                              {"z", 2 * it.GetZHalfLength()},
                              {"startphi", it.GetStartPhiAngle()},
                              {"deltaphi", it.GetDeltaPhiAngle()}});
    }
    if (type == "G4CutTubs") {
        const auto &it = static_cast<const G4CutTubs &>(solid);
        return sized("cutTube", {{"rmin", it.GetInnerRadius()},
                                 {"rmax", it.GetOuterRadius()},
                                 {"z", 2 * it.GetZHalfLength()},
                                 {"startphi", it.GetStartPhiAngle()},
                                 {"deltaphi", it.GetDeltaPhiAngle()},
                                 {"lowX", it.GetLowNorm().x()},
                                 {"lowY", it.GetLowNorm().y()},
                                 {"lowZ", it.GetLowNorm().z()},
                                 {"highX", it.GetHighNorm().x()},
                                 {"highY", it.GetHighNorm().y()},
                                 {"highZ", it.GetHighNorm().z()}});
    }
    if (type == "G4Cons") {
        const auto &it = static_cast<const G4Cons &>(solid);
        return sized("cone", {{"rmin1", it.GetInnerRadiusMinusZ()},
                              {"rmax1", it.GetOuterRadiusMinusZ()},
                              {"rmin2", it.GetInnerRadiusPlusZ()},
                              {"rmax2", it.GetOuterRadiusPlusZ()},
                              {"z", 2 * it.GetZHalfLength()},
                              {"startphi", it.GetStartPhiAngle()},
                              {"deltaphi", it.GetDeltaPhiAngle()}});
    }
    if (type == "G4Sphere") {
        const auto &it = static_cast<const G4Sphere &>(solid);
        return sized("sphere", {{"rmin", it.GetInnerRadius()},
                                {"rmax", it.GetOuterRadius()},
                                {"startphi", it.GetStartPhiAngle()},
                                {"deltaphi", it.GetDeltaPhiAngle()},
                                {"starttheta", it.GetStartThetaAngle()},
                                {"deltatheta", it.GetDeltaThetaAngle()}});
    }
    if (type == "G4Orb") {
        const auto &it = static_cast<const G4Orb &>(solid);
        return sized("orb", {{"r", it.GetRadius()}});
    }
    if (type == "G4Ellipsoid") {
        const auto &it = static_cast<const G4Ellipsoid &>(solid);
        return sized("ellipsoid", {{"ax", it.GetDx()},
                                   {"by", it.GetDy()},
                                   {"cz", it.GetDz()},
                                   {"zcut1", it.GetZBottomCut()},
                                   {"zcut2", it.GetZTopCut()}});
    }
    if (type == "G4EllipticalTube") {
        const auto &it = static_cast<const G4EllipticalTube &>(solid);
        return sized("eltube", {{"dx", it.GetDx()}, {"dy", it.GetDy()}, {"dz", it.GetDz()}});
    }
    if (type == "G4EllipticalCone") {
        const auto &it = static_cast<const G4EllipticalCone &>(solid);
        return sized("elcone", {{"dx", it.GetSemiAxisX()},
                                {"dy", it.GetSemiAxisY()},
                                {"zmax", it.GetZMax()},
                                {"zcut", it.GetZTopCut()}});
    }
    if (type == "G4Paraboloid") {
        const auto &it = static_cast<const G4Paraboloid &>(solid);
        return sized("paraboloid", {{"rlo", it.GetRadiusMinusZ()},
                                    {"rhi", it.GetRadiusPlusZ()},
                                    {"dz", it.GetZHalfLength()}});
    }
    if (type == "G4Hype") {
        const auto &it = static_cast<const G4Hype &>(solid);
        return sized("hype", {{"rmin", it.GetInnerRadius()},
                              {"rmax", it.GetOuterRadius()},
                              {"inst", it.GetInnerStereo()},
                              {"outst", it.GetOuterStereo()},
                              {"z", 2 * it.GetZHalfLength()}});
    }
    if (type == "G4Torus") {
        const auto &it = static_cast<const G4Torus &>(solid);
        return sized("torus", {{"rmin", it.GetRmin()},
                               {"rmax", it.GetRmax()},
                               {"rtor", it.GetRtor()},
                               {"startphi", it.GetSPhi()},
                               {"deltaphi", it.GetDPhi()}});
    }
    if (type == "G4Para") {
        const auto &it = static_cast<const G4Para &>(solid);
        return sized("para", {{"x", 2 * it.GetXHalfLength()},
                              {"y", 2 * it.GetYHalfLength()},
                              {"z", 2 * it.GetZHalfLength()},
                              {"alpha", it.GetAlpha()},
                              {"theta", it.GetTheta()},
                              {"phi", it.GetPhi()}});
    }
    if (type == "G4Trd") {
        const auto &it = static_cast<const G4Trd &>(solid);
        return sized("trd", {{"x1", 2 * it.GetXHalfLength1()},
                             {"x2", 2 * it.GetXHalfLength2()},
                             {"y1", 2 * it.GetYHalfLength1()},
                             {"y2", 2 * it.GetYHalfLength2()},
                             {"z", 2 * it.GetZHalfLength()}});
    }
    if (type == "G4Trap") {
        const auto &it = static_cast<const G4Trap &>(solid);
        return sized("trap", {{"z", 2 * it.GetZHalfLength()},
                              {"theta", it.GetTheta()},
                              {"phi", it.GetPhi()},
                              {"y1", 2 * it.GetYHalfLength1()},
                              {"x1", 2 * it.GetXHalfLength1()},
                              {"x2", 2 * it.GetXHalfLength2()},
                              {"alpha1", it.GetAlpha1()},
                              {"y2", 2 * it.GetYHalfLength2()},
                              {"x3", 2 * it.GetXHalfLength3()},
                              {"x4", 2 * it.GetXHalfLength4()},
                              {"alpha2", it.GetAlpha2()}});
    }
    if (type == "G4TwistedBox") {
        const auto &it = static_cast<const G4TwistedBox &>(solid);
        return sized("twistedbox", {{"x", 2 * it.GetXHalfLength()},
                                    {"y", 2 * it.GetYHalfLength()},
                                    {"z", 2 * it.GetZHalfLength()},
                                    {"PhiTwist", it.GetPhiTwist()}});
    }
    if (type == "G4TwistedTrd") {
        const auto &it = static_cast<const G4TwistedTrd &>(solid);
        return sized("twistedtrd", {{"x1", 2 * it.GetX1HalfLength()},
                                    {"x2", 2 * it.GetX2HalfLength()},
                                    {"y1", 2 * it.GetY1HalfLength()},
                                    {"y2", 2 * it.GetY2HalfLength()},
                                    {"z", 2 * it.GetZHalfLength()},
                                    {"PhiTwist", it.GetPhiTwist()}});
    }
    if (type == "G4TwistedTrap") {
        const auto &it = static_cast<const G4TwistedTrap &>(solid);
        return sized("twistedtrap", {{"y1", 2 * it.GetY1HalfLength()},
                                     {"x1", 2 * it.GetX1HalfLength()},
                                     {"x2", 2 * it.GetX2HalfLength()},
                                     {"y2", 2 * it.GetY2HalfLength()},
                                     {"x3", 2 * it.GetX3HalfLength()},
                                     {"x4", 2 * it.GetX4HalfLength()},
                                     {"z", 2 * it.GetZHalfLength()},
                                     {"Alph", it.GetTiltAngleAlpha()},
                                     {"Theta", it.GetPolarAngleTheta()},
                                     {"Phi", it.GetAzimuthalAnglePhi()},
                                     {"PhiTwist", it.GetPhiTwist()}});
    }
    if (type == "G4TwistedTubs") {
        const auto &it = static_cast<const G4TwistedTubs &>(solid);
        return sized("twistedtubs", {{"twistedangle", it.GetPhiTwist()},
                                     {"midinnerrad", it.GetInnerRadius()},
                                     {"midouterrad", it.GetOuterRadius()},
                                     {"negativeEndz", it.GetEndZ(0)},
                                     {"positiveEndz", it.GetEndZ(1)},
                                     {"phi", it.GetDPhi()}});
    }
    return {};
}

} // namespace navray::detail
