// The solids that a few numbers describe.
#pragma once

#include "xml.hh"

#include <optional>

class G4VSolid;

namespace navray::detail {

// Nothing if `type`, which is the solid's entity type, is none of them.
std::optional<Element> primitive(const G4VSolid &solid, const std::string &type);

} // namespace navray::detail
