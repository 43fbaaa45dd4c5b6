version: 1
materials:
  "*": {RINDEX: {nm: [300, 450, 600], values: [1.5, 1.4, 1.35]}, RAYLEIGH: null}
  "s*":
    ABSLENGTH: 500
    WLSABSLENGTH: &length {eV: [2, 3, 4], values: [900, 90, 9]}
    WLSABSLENGTH2: *length
    WLSCOMPONENT: &spectrum {MeV: [2e-6, 3e-6], values: [1, 0.5]}
    WLSCOMPONENT2: *spectrum
    WLSTIMECONSTANT: 5
surfaces:
  film: {model: unified, finish: ground, type: coated, value: 0.1, COATEDRINDEX: 1.3, COATEDTHICKNESS: 1e-4}
  wrap: {model: glisur, finish: polished, type: dielectric_metal, REFLECTIVITY: 0.9}
skins:
  - {volumes: scintillator, surface: film}
borders:
  - {from: "s*", to: "a*", surface: film}
  - {from: "a*", to: "s*", surface: wrap}
sensors:
  - {volumes: "p*", efficiency: {nm: [300, 600], values: [0.3, 0.1]}}
