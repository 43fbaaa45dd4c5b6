// Every kind of solid and of placement, for the tank.
#pragma once

#include "tank.hh"

#include <G4Cons.hh>
#include <G4CutTubs.hh>
#include <G4DisplacedSolid.hh>
#include <G4Ellipsoid.hh>
#include <G4EllipticalCone.hh>
#include <G4EllipticalTube.hh>
#include <G4ExtrudedSolid.hh>
#include <G4GenericPolycone.hh>
#include <G4GenericTrap.hh>
#include <G4Hype.hh>
#include <G4IntersectionSolid.hh>
#include <G4MultiUnion.hh>
#include <G4PVDivision.hh>
#include <G4Para.hh>
#include <G4Paraboloid.hh>
#include <G4Polycone.hh>
#include <G4Polyhedra.hh>
#include <G4QuadrangularFacet.hh>
#include <G4ReflectedSolid.hh>
#include <G4ReflectionFactory.hh>
#include <G4ScaledSolid.hh>
#include <G4Sphere.hh>
#include <G4SubtractionSolid.hh>
#include <G4Tet.hh>
#include <G4Torus.hh>
#include <G4Trap.hh>
#include <G4Trd.hh>
#include <G4TriangularFacet.hh>
#include <G4Tubs.hh>
#include <G4TwistedBox.hh>
#include <G4TwistedTrap.hh>
#include <G4TwistedTrd.hh>
#include <G4TwistedTubs.hh>
#include <G4UnionSolid.hh>
#include <G4VNestedParameterisation.hh>

// Each lies within 65 mm of its origin.
inline std::vector<G4VSolid *> all_solids() {
    const double z[] = {-30, 0, 35}, inner[] = {0, 10, 5}, outer[] = {20, 40, 25};
    const double r_corners[] = {5, 40, 20, 35, 10}, z_corners[] = {-30, -20, 0, 30, 20};
    auto *brick = new G4Box("brick", 15, 25, 30);
    auto *wedge = new G4Trap("wedge", 25, 0.2, 0.5, 20, 15, 20, 0.1, 10, 7.5, 10, 0.1);
    const G4Transform3D moved = G4Translate3D(12, -5, 9) * G4RotateX3D(0.4) * G4RotateZ3D(1.1);
    const G4Transform3D upright =
        G4Translate3D(0, 10, 0) * G4RotateY3D(90 * deg) * G4RotateZ3D(0.3);
    auto *many = new G4MultiUnion("many");
    many->AddNode(*brick, upright);
    many->AddNode(*wedge, moved);
    many->Voxelize();
    auto *pyramid = new G4TessellatedSolid("pyramid");
    const G4ThreeVector base[] = {{-30, -30, -20}, {30, -30, -20}, {30, 30, -20}, {-30, 30, -20}};
    pyramid->AddFacet(new G4QuadrangularFacet(base[3], base[2], base[1], base[0], ABSOLUTE));
    for (int k = 0; k < 4; ++k)
        pyramid->AddFacet(new G4TriangularFacet(base[k], base[(k + 1) % 4], {5, 0, 40}, ABSOLUTE));
    pyramid->SetSolidClosed(true);
    return {
        wedge,
        many,
        pyramid,
        new G4Tubs("tube", 10, 40, 30, 0.5, 4),
        new G4CutTubs("cut", 10, 35, 30, 0.5, 4, {0, -0.3, -1}, {0.4, 0, 1}),
        new G4Cons("cone", 5, 20, 15, 40, 30, -1, 5),
        new G4Sphere("sphere", 20, 50, 0.3, 4, 0.5, 2),
        new G4Ellipsoid("ellipsoid", 25, 40, 55, -20, 40),
        new G4EllipticalTube("eltube", 20, 40, 30),
        new G4EllipticalCone("elcone", 0.3, 0.6, 50, 25),
        new G4Paraboloid("paraboloid", 30, 10, 40),
        new G4Hype("hype", 10, 25, 0.3, 0.6, 35),
        new G4Torus("torus", 0, 15, 40, 0.3, 4),
        new G4Para("para", 20, 25, 30, 0.3, 0.2, 1),
        new G4Trd("trd", 15, 35, 30, 10, 30),
        new G4Polycone("polycone", 0.4, 5, 3, z, inner, outer),
        new G4GenericPolycone("anycone", 0.4, 5, 5, r_corners, z_corners),
        new G4Polyhedra("polyhedra", 0.4, 5, 4, 3, z, inner, outer),
        new G4Polyhedra("anyhedra", -0.4, 360 * deg, 5, 5, r_corners, z_corners),
        new G4ExtrudedSolid("xtru", {{-30, -30}, {-30, 30}, {0, 5}, {30, 30}, {30, -30}}, 25,
                            {5, 0}, 1, {0, 5}, 0.5),
        new G4GenericTrap(
            "arb8", 25,
            {{-30, -30}, {-30, 30}, {30, 30}, {30, -30}, {-5, -20}, {-20, 20}, {5, 20}, {20, -20}}),
        new G4Tet("tet", {0, 0, 50}, {45, 0, -20}, {-25, 40, -20}, {-25, -40, -20}),
        new G4TwistedBox("twistedbox", 0.6, 15, 30, 35),
        new G4TwistedTrd("twistedtrd", 15, 25, 30, 20, 35, 0.6),
        new G4TwistedTrap("twistedtrap", 0.6, 30, 0.2, 0.4, 20, 15, 20, 20, 15, 20, 0.1),
        new G4TwistedTubs("twistedtubs", 0.8, 20, 45, 30, 2),
        new G4UnionSolid("union", brick, wedge, moved),
        new G4SubtractionSolid("less", new G4DisplacedSolid("turned", brick, upright), wedge,
                               moved),
        new G4IntersectionSolid("both", new G4Orb("orb", 30), wedge, moved),
        new G4ScaledSolid("scaled", wedge, G4Scale3D(1.5, 0.8, 1.2)),
        new G4DisplacedSolid("displaced", wedge, moved),
        new G4ReflectedSolid("reflected", wedge, G4Translate3D(20, 0, 0) * G4ReflectX3D()),
    };
}

// Voxels of two materials, which depend on the replica above them.
struct Chequers : G4VNestedParameterisation {
    G4Material *ComputeMaterial(G4VPhysicalVolume *, int copy, const G4VTouchable *above) override {
        return GetMaterial((copy + (above ? above->GetReplicaNumber(0) : 0)) % 2);
    }
    int GetNumberOfMaterials() const override { return 2; }
    G4Material *GetMaterial(int index) const override {
        return material(index ? "G4_WATER" : "G4_PLEXIGLASS");
    }
    void ComputeTransformation(int copy, G4VPhysicalVolume *volume) const override {
        volume->SetTranslation({0, 0, (copy - 1) * 100.0});
    }
};

// Gives the volumes that have `cathode` for their skin.
inline std::vector<G4LogicalVolume *> add_zoo(G4LogicalVolume *tank, G4OpticalSurface *cathode) {
    G4Material *metal = material("G4_Al"), *water = tank->GetMaterial();
    std::vector<G4LogicalVolume *> sensors;
    for (G4VSolid *solid : all_solids()) {
        const int k = int(sensors.size());
        sensors.push_back(new G4LogicalVolume(solid, metal, solid->GetName()));
        const G4Transform3D frame =
            G4Translate3D(k % 6 * 135 - 340, k / 6 % 3 * 135 - 135, k < 18 ? -200 : 200) *
            G4RotateY3D(k * 30 * deg) * G4RotateX3D(0.7 * k);
        new G4PVPlacement(frame, sensors.back(), "any <name> & \"more\" " + solid->GetName(), tank,
                          false, k);
    }
    const auto tube = [](const char *name, double inner, double start, double width,
                         G4Material *filling) {
        return new G4LogicalVolume(new G4Tubs(name, inner, 80, 30, start, width), filling, name);
    };
    G4LogicalVolume *wheel = tube("wheel", 20, 0, 360 * deg, water);
    G4LogicalVolume *sector = tube("sector", 20, -30 * deg, 60 * deg, water);
    sensors.push_back(tube("ring", 50, -30 * deg, 60 * deg, metal));
    place(wheel, tank, {-250, 0, 0});
    new G4PVReplica("sector", sector, wheel, kPhi, 6, 60 * deg, 0.2);
    new G4PVReplica("ring", sensors.back(), sector, kRho, 2, 30, 20);

    G4LogicalVolume *loaf = box("loaf", {30, 90, 60}, water);
    sensors.push_back(box("slice", {30, 30, 60}, metal));
    place(loaf, tank, {250, 0, 0});
    new G4PVDivision("slice", sensors.back(), loaf, kYAxis, 3, 0);

    G4LogicalVolume *hand = box("hand", {60, 40, 60}, water);
    sensors.push_back(box("thumb", {10, 30, 30}, metal));
    place(sensors.back(), hand, {30, 0, 20});
    auto &mirror = *G4ReflectionFactory::Instance();
    mirror.Place(G4Translate3D(-200, 300, 0) * G4ReflectX3D(), "hand", hand, tank, false, 0);
    sensors.push_back(mirror.GetReflectedLV(sensors.back()));

    G4LogicalVolume *board = box("board", {150, 20, 150}, water),
                    *file = box("file", {50, 20, 150}, water);
    place(board, tank, {100, 300, 0});
    new G4PVReplica("file", file, board, kXAxis, 3, 100);
    new G4PVParameterised("square", box("square", {50, 20, 50}, water), file, kUndefined, 3,
                          new Chequers);

    for (G4LogicalVolume *sensor : sensors) new G4LogicalSkinSurface("cathode", sensor, cathode);
    return sensors;
}
