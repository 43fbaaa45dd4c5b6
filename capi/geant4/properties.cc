#include "properties.hh"

#include "messages.hh"
#include "optics.hh"

#include <G4SystemOfUnits.hh>

#include <algorithm>
#include <sstream>

namespace navray::detail {

void PropertyWriter::add_matrix(Element &owner, const std::string &name, int columns,
                                const std::string &values) {
    const std::string matrix = names_.unique(name);
    defines +=
        Element("matrix").set("name", matrix).set("coldim", columns).set("values", values).text();
    owner.add(Element("property").set("name", name).set("ref", matrix));
}

void PropertyWriter::add_table(Element &owner, const std::string &name,
                               const G4PhysicsVector *table) {
    if (!table || table->GetVectorLength() == 0) return;
    // navray's tables are linear, so a spline gets more points. A spectrum's is never used.
    const bool is_spline = table->GetSpline() && name.find("COMPONENT") == std::string::npos;
    const int pieces = is_spline ? 32 : 1;
    std::string values;
    const auto add = [&](double energy, double value) {
        values += digits(energy) + ' ' + digits(value) + ' ';
    };
    for (size_t point = 0; point < table->GetVectorLength(); ++point) {
        for (int piece = 1; point > 0 && piece < pieces; ++piece) {
            const double low = table->Energy(point - 1), high = table->Energy(point);
            const double energy = low + (high - low) * piece / pieces;
            add(energy, std::max(table->Value(energy), 0.0));
        }
        // Of two points at one energy, a GDML reader puts the later first.
        const double energy = table->Energy(point);
        const bool is_step = point > 0 && energy == table->Energy(point - 1);
        add(is_step ? std::nextafter(energy, DBL_MAX) : energy, (*table)[point]);
    }
    add_matrix(owner, name, 2, values);
}

void PropertyWriter::add_properties(Element &owner, const G4MaterialPropertiesTable &properties,
                                    const std::string &names) {
    std::istringstream list(names);
    for (std::string name; list >> name;) {
        if (properties.ConstPropertyExists(name))
            add_matrix(owner, name, 1, digits(properties.GetConstProperty(name)));
        else add_table(owner, name, properties.GetProperty(name));
    }
}

std::string PropertyWriter::write(const G4Material &material) {
    const auto [entry, is_new] = written_.try_emplace(&material);
    if (!is_new) return entry->second;
    // Only light sees it, so any element will do. navray would give "Water" a scattering length.
    const G4PhysicsVector *rayleigh = processes_.rayleigh_lengths(material);
    const std::string name = material.GetName();
    entry->second = names_.unique(name == "Water" && !rayleigh ? "water" : name);
    Element element("material");
    element.set("name", entry->second).set("Z", 1);

    if (const G4MaterialPropertiesTable *properties = material.GetMaterialPropertiesTable()) {
        std::string used = "RINDEX GROUPVEL SCINTILLATIONCOMPONENT1 SCINTILLATIONCOMPONENT2 "
                           "SCINTILLATIONCOMPONENT3";
        if (is_active(processes_.absorption)) used += " ABSLENGTH";
        if (is_active(processes_.mie) && property(&material, kMIEHG))
            used += " MIEHG MIEHG_FORWARD MIEHG_BACKWARD MIEHG_FORWARD_RATIO";
        for (const Shifter &shifter : processes_.shifters()) {
            if (!property(&material, shifter.length)) continue;
            for (const char *stem : {" WLSABSLENGTH", " WLSCOMPONENT", " WLSTIMECONSTANT"})
                used += stem + shifter.suffix;
            // Geant4 tracks the light in a shifter that multiplies it.
            if (constant(&material, shifter.photons, 1) < 1)
                used += " WLSMEANNUMBERPHOTONS" + shifter.suffix;
            if (has_fixed_delays.value_or(shifter.is_fixed) != shifter.is_fixed)
                stop("OpWLS and OpWLS2 have different time profiles, and both are in use, as in " +
                     in_quotes(name) + ". navray has one profile for both.");
            has_fixed_delays = shifter.is_fixed;
            has_first_shifter |= shifter.suffix.empty();
        }
        add_properties(element, *properties, used);
        add_table(element, "RAYLEIGH", rayleigh);
    }
    element.add(Element("D").set("value", material.GetDensity() / (g / cm3)));
    materials += element.add(Element("atom").set("value", 1)).text();
    return entry->second;
}

std::string PropertyWriter::write(const G4LogicalSurface &logical) {
    const G4OpticalSurface *surface = optical(&logical);
    const auto [entry, is_new] = written_.try_emplace(surface);
    if (!is_new) return entry->second;
    Element element("opticalsurface");
    if (!surface) {
        // It does nothing to light, but still hides the surfaces that rank below it.
        element.set("model", glisur).set("finish", polished).set("type", dielectric_dielectric);
        surfaces += element.set("name", entry->second = names_.unique(logical.GetName())).text();
        return entry->second;
    }
    const bool is_coated = surface->GetType() == coated;
    entry->second =
        is_coated ? names_.numbered(surface->GetName()) : names_.unique(surface->GetName());
    if (is_coated) coatings += "  " + in_quotes(entry->second) + ": {type: coated}\n";
    element.set("name", entry->second).set("model", surface->GetModel());
    element.set("finish", surface->GetFinish()).set("type", surface->GetType());
    element.set("value",
                surface->GetModel() == glisur ? surface->GetPolish() : surface->GetSigmaAlpha());
    if (const G4MaterialPropertiesTable *properties = surface->GetMaterialPropertiesTable()) {
        add_properties(
            element, *properties,
            "RINDEX REFLECTIVITY TRANSMITTANCE EFFICIENCY REALRINDEX IMAGINARYRINDEX "
            "SPECULARLOBECONSTANT SPECULARSPIKECONSTANT BACKSCATTERCONSTANT "
            "SURFACEROUGHNESS COATEDRINDEX COATEDTHICKNESS COATEDFRUSTRATEDTRANSMISSION");
    }
    surfaces += element.text();
    return entry->second;
}

} // namespace navray::detail
