#include "solids.hh"

#include "messages.hh"
#include "primitives.hh"

#include <G4BooleanSolid.hh>
#include <G4DisplacedSolid.hh>
#include <G4ExtrudedSolid.hh>
#include <G4GenericPolycone.hh>
#include <G4GenericTrap.hh>
#include <G4MultiUnion.hh>
#include <G4Polycone.hh>
#include <G4Polyhedra.hh>
#include <G4ReflectedSolid.hh>
#include <G4ScaledSolid.hh>
#include <G4TessellatedSolid.hh>
#include <G4Tet.hh>

namespace navray::detail {

namespace {

template <class Solid> Element revolved(const char *tag, const G4VSolid &solid) {
    const auto &it = static_cast<const Solid &>(solid);
    Element element(tag);
    element.set("startphi", it.GetStartPhi()).set("deltaphi", it.GetEndPhi() - it.GetStartPhi());
    for (int corner = 0; corner < it.GetNumRZCorner(); ++corner)
        element.add(
            Element("rzpoint").set("r", it.GetCorner(corner).r).set("z", it.GetCorner(corner).z));
    return element;
}

Element extruded(const G4ExtrudedSolid &solid) {
    Element element("xtru");
    for (const G4TwoVector &corner : solid.GetPolygon())
        element.add(Element("twoDimVertex").set("x", corner.x()).set("y", corner.y()));
    for (const auto &section : solid.GetZSections()) {
        element.add(Element("section")
                        .set("zPosition", section.fZ)
                        .set("xOffset", section.fOffset.x())
                        .set("yOffset", section.fOffset.y())
                        .set("scalingFactor", section.fScale));
    }
    return element;
}

Element generic_trap(const G4GenericTrap &solid) {
    Element element("arb8");
    for (int corner = 0; corner < 8; ++corner) {
        const std::string name = 'v' + std::to_string(corner + 1);
        element.set(name + 'x', solid.GetVertex(corner).x())
            .set(name + 'y', solid.GetVertex(corner).y());
    }
    return element.set("dz", solid.GetZHalfLength());
}

// The images of the axes leave no doubt about which way an affine transform turns.
G4Transform3D motion(const G4AffineTransform &transform) {
    const CLHEP::HepRep3x3 turn = [&] {
        const G4ThreeVector x = transform.TransformAxis({1, 0, 0});
        const G4ThreeVector y = transform.TransformAxis({0, 1, 0});
        const G4ThreeVector z = transform.TransformAxis({0, 0, 1});
        return CLHEP::HepRep3x3(x.x(), y.x(), z.x(), x.y(), y.y(), z.y(), x.z(), y.z(), z.z());
    }();
    return {G4RotationMatrix(turn), transform.TransformPoint({})};
}

} // namespace

std::string SolidWriter::write(const G4VSolid &solid) {
    const auto known = by_address_.find(&solid);
    if (known != by_address_.end()) return known->second;
    const std::string name = write_as_it_is_now(solid);
    return by_address_[&solid] = name;
}

std::string SolidWriter::write_as_it_is_now(const G4VSolid &solid) {
    const std::string type = solid.GetEntityType();
    std::optional<Element> element = primitive(solid, type);
    if (!element) element = faceted(solid, type);
    if (!element) element = composite(solid, type);
    if (!element)
        stop("The solid " + in_quotes(solid.GetName()) + " is a " + type + ", which navray lacks.");
    return add(solid.GetName(), std::move(*element));
}

std::string SolidWriter::add(const std::string &name, Element element) {
    const auto [entry, is_new] = by_text_.try_emplace(element.text());
    if (is_new) solids += element.set("name", entry->second = names_.unique(name)).text();
    return entry->second;
}

std::string SolidWriter::vertex(const G4ThreeVector &point) {
    Element element = Element("position").set(point);
    const auto [entry, is_new] = vertices_.try_emplace(element.text());
    if (is_new) defines += element.set("name", entry->second = names_.unique("v")).text();
    return entry->second;
}

std::optional<Element> SolidWriter::faceted(const G4VSolid &solid, const std::string &type) {
    if (type == "G4Polycone") return revolved<G4Polycone>("genericPolycone", solid);
    if (type == "G4GenericPolycone") return revolved<G4GenericPolycone>("genericPolycone", solid);
    if (type == "G4Polyhedra") {
        const int sides = static_cast<const G4Polyhedra &>(solid).GetNumSide();
        return revolved<G4Polyhedra>("genericPolyhedra", solid).set("numsides", sides);
    }
    if (type == "G4ExtrudedSolid") return extruded(static_cast<const G4ExtrudedSolid &>(solid));
    if (type == "G4GenericTrap") return generic_trap(static_cast<const G4GenericTrap &>(solid));
    const auto corner = [](int index) { return "vertex" + std::to_string(index + 1); };
    if (type == "G4Tet") {
        Element element("tet");
        const auto corners = static_cast<const G4Tet &>(solid).GetVertices();
        for (int index = 0; index < 4; ++index) element.set(corner(index), vertex(corners[index]));
        return element;
    }
    if (type != "G4TessellatedSolid") return {};
    const auto &mesh = static_cast<const G4TessellatedSolid &>(solid);
    Element element("tessellated");
    for (int number = 0; number < mesh.GetNumberOfFacets(); ++number) {
        const G4VFacet &facet = *mesh.GetFacet(number);
        Element face(facet.GetNumberOfVertices() == 3 ? "triangular" : "quadrangular");
        for (int index = 0; index < facet.GetNumberOfVertices(); ++index)
            face.set(corner(index), vertex(facet.GetVertex(index)));
        element.add(face);
    }
    return element;
}

SolidWriter::Part SolidWriter::part(const G4VSolid &solid, G4Transform3D frame) {
    if (const auto *moved = dynamic_cast<const G4DisplacedSolid *>(&solid))
        return part(*moved->GetConstituentMovedSolid(),
                    frame * motion(moved->GetDirectTransform()));
    // Its transform is applied to the points that are tested, so the body gets the inverse.
    if (const auto *image = dynamic_cast<const G4ReflectedSolid *>(&solid))
        return part(*image->GetConstituentMovedSolid(),
                    frame * image->GetDirectTransform3D().inverse());
    const G4ThreeVector x(frame.xx(), frame.yx(), frame.zx()),
        y(frame.xy(), frame.yy(), frame.zy());
    if (x.cross(y).dot({frame.xz(), frame.yz(), frame.zz()}) > 0) return {write(solid), frame};
    const Element image = Element("reflectedSolid").set("solid", write(solid)).set("sz", -1);
    return {add(solid.GetName(), image), frame * G4ReflectZ3D()};
}

std::optional<Element> SolidWriter::composite(const G4VSolid &solid, const std::string &type) {
    const auto node = [](const Part &it) {
        return Element("multiUnionNode")
            .refer("solid", it.name)
            .place(it.frame.getTranslation(), it.frame.getRotation());
    };
    if (type == "G4DisplacedSolid" || type == "G4ReflectedSolid")
        return Element("multiUnion").add(node(part(solid)));
    if (type == "G4MultiUnion") {
        const auto &all = static_cast<const G4MultiUnion &>(solid);
        Element element("multiUnion");
        for (int index = 0; index < all.GetNumberOfSolids(); ++index)
            element.add(node(part(*all.GetSolid(index), all.GetTransformation(index))));
        return element;
    }
    if (type == "G4ScaledSolid") {
        const auto &scaled = static_cast<const G4ScaledSolid &>(solid);
        const G4Scale3D scale = scaled.GetScaleTransform();
        return Element("scaledSolid")
            .refer("solidref", write(*scaled.GetUnscaledSolid()))
            .add(Element("scale").set({scale.xx(), scale.yy(), scale.zz()}));
    }
    const char *tag = type == "G4UnionSolid"          ? "union"
                      : type == "G4SubtractionSolid"  ? "subtraction"
                      : type == "G4IntersectionSolid" ? "intersection"
                                                      : nullptr;
    if (!tag) return {};
    const Part first = part(*solid.GetConstituentSolid(0));
    const Part second = part(*solid.GetConstituentSolid(1));
    return Element(tag)
        .refer("first", first.name)
        .refer("second", second.name)
        .place(second.frame.getTranslation(), second.frame.getRotation())
        .place(first.frame.getTranslation(), first.frame.getRotation(), "first");
}

} // namespace navray::detail
