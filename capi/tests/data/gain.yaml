version: 1
materials:
  "*":
    WLSABSLENGTH: {nm: [200, 201], values: [0.001, 1e12]}
    WLSCOMPONENT: {nm: [430, 450], values: [1, 1]}
    WLSMEANNUMBERPHOTONS: 1.5
