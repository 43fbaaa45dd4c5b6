//! Detectors, from files or from the classes of `navray.geometry`.

use std::path::PathBuf;
use std::sync::Arc;

use navray::core::{Pod, bytemuck};
use navray::geometry::detray::{self, Packing};
use navray::geometry::material::{self, G_PER_CM3, State};
use navray::geometry::shape::{self, AnyShape};
use navray::geometry::{self, DetectorBuilder, Mask, Slab, SurfaceKind, SurfaceMaterial};
use navray::jobs::choose;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::device::{detached, hosted_apart};
use crate::dlpack::Memory;
use crate::error::Result;

#[pyclass(frozen, module = "navray._native")]
pub struct Detector(pub Arc<geometry::Detector>);

#[pymethods]
impl Detector {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        material_map: Option<PathBuf>,
        allow_gaps: bool,
        threads: u32,
    ) -> Result<Self> {
        let mut opening = geometry::Opening::default();
        (opening.material_map, opening.allow_gaps) = (material_map, allow_gaps);
        hosted_apart(py, threads, || Ok(Self(opening.open(&path)?.into())))
    }

    /// Whatever file or folder has that name.
    #[staticmethod]
    fn built_in(py: Python<'_>, name: PathBuf) -> Result<Self> {
        hosted_apart(py, 1, || Ok(Self(geometry::builtin::named(&name)?.into())))
    }

    #[staticmethod]
    fn build(py: Python<'_>, name: String, volumes: Vec<Volume>) -> Result<Self> {
        hosted_apart(py, 1, || {
            let mut builder = DetectorBuilder::new(name);
            for volume in volumes {
                builder.add(volume.build()?);
            }
            builder.link_portals()?;
            Ok(Self(builder.build()?.into()))
        })
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> Result<Vec<PathBuf>> {
        detached(py, || Ok(detray::write(&self.0, folder, Packing::Plain)?))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn volume_names(&self) -> Vec<&str> {
        self.0.volumes().iter().map(|volume| volume.name.as_str()).collect()
    }

    /// Rows of `navray.geometry.SURFACE`.
    fn surfaces(&self) -> Memory {
        let (mut bytes, ids, mut index) = (Vec::<u8>::new(), self.0.geometry_ids(), 0);
        for (number, volume) in (0..).zip(self.0.volumes()) {
            for geometry::Surface { kind, transform, .. } in &volume.surfaces {
                let frame =
                    [transform.origin, transform.x_axis, transform.y_axis, transform.z_axis];
                bytes.extend(bytemuck::bytes_of(&[number, *kind as u32]));
                bytes.extend(bytemuck::bytes_of(&frame));
                bytes.extend(ids.as_ref().map_or(0, |ids| ids.id(index)).to_ne_bytes());
                index += 1;
            }
        }
        bytes.into()
    }
}

#[derive(Clone, Copy, FromPyObject)]
pub struct Transform {
    origin: [f64; 3],
    z_axis: [f64; 3],
    x_axis: Option<[f64; 3]>,
}

impl From<Transform> for geometry::Transform {
    fn from(Transform { origin, z_axis, x_axis }: Transform) -> Self {
        match x_axis {
            Some(x_axis) => Self::new(origin.into(), z_axis.into(), x_axis.into()),
            None => Self::facing(origin.into(), z_axis.into()),
        }
    }
}

struct Shape(AnyShape);

impl<'py> FromPyObject<'_, 'py> for Shape {
    type Error = PyErr;

    /// Each class has the name of its shape, and the same fields in the same order.
    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        fn read<S: Pod + Into<AnyShape>>(source: &Bound<'_, PyAny>) -> PyResult<AnyShape> {
            let values = source.py().import("dataclasses")?.call_method1("astuple", (source,))?;
            let values: Vec<f64> = values.extract()?;
            let shape = bytemuck::try_pod_read_unaligned::<S>(bytemuck::cast_slice(&values));
            shape.map(S::into).or(Err(PyTypeError::new_err(format!("{source} is not a shape"))))
        }
        let read = match source.get_type().name()?.to_str()? {
            "Rectangle" => read::<shape::Rectangle>,
            "Trapezoid" => read::<shape::Trapezoid>,
            "Ring" => read::<shape::Ring>,
            "Annulus" => read::<shape::Annulus>,
            "Cylinder" => read::<shape::Cylinder>,
            "ConcentricCylinder" => read::<shape::ConcentricCylinder>,
            "Straw" => read::<shape::Straw>,
            "DriftCell" => read::<shape::DriftCell>,
            other => return Err(PyTypeError::new_err(format!("a {other} is not a shape"))),
        };
        read(&source).map(Self)
    }
}

#[derive(FromPyObject)]
enum Material {
    #[pyo3(annotation = "str")]
    Named(String),
    #[pyo3(annotation = "Material")]
    Own { x0: f64, l0: f64, atomic_mass: f64, atomic_number: f64, density: f64, state: String },
}

impl Material {
    fn build(self) -> Result<material::Material> {
        Ok(match self {
            Self::Named(name) => material::Material::by_name(&name)?,
            Self::Own { x0, l0, atomic_mass, atomic_number, density, state } => {
                let states =
                    [("solid", State::Solid), ("liquid", State::Liquid), ("gas", State::Gas)];
                let (density, state) = (density * G_PER_CM3, choose("the state", &state, &states)?);
                material::Material::new(x0, l0, atomic_mass, atomic_number, density, state)?
            }
        })
    }
}

#[derive(FromPyObject)]
enum Matter {
    Slab { material: Material, thickness: f64 },
    Rod { material: Material, radius: f64 },
}

#[derive(FromPyObject)]
struct Surface {
    shape: Shape,
    transform: Transform,
    material: Option<Matter>,
    sensitive: bool,
}

impl Surface {
    fn build(self) -> Result<geometry::Surface> {
        let kind = if self.sensitive { SurfaceKind::Sensitive } else { SurfaceKind::Passive };
        let surface = geometry::Surface::new(
            kind,
            self.transform.into(),
            vec![Mask::new(self.shape.0, None)],
        );
        Ok(match self.material {
            Some(Matter::Slab { material, thickness }) => {
                surface.with_material(Slab { material: material.build()?, thickness })
            }
            Some(Matter::Rod { material, radius }) => {
                surface.with_material(SurfaceMaterial::Rod { material: material.build()?, radius })
            }
            None => surface,
        })
    }
}

#[derive(FromPyObject)]
enum Extent {
    Tube { radii: [f64; 2], z: [f64; 2] },
    Box { low: [f64; 3], high: [f64; 3] },
}

struct Volume {
    name: String,
    extent: Extent,
    surfaces: Vec<Surface>,
    filling: Option<Material>,
}

impl<'py> FromPyObject<'_, 'py> for Volume {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self {
            name: source.getattr("name")?.extract()?,
            extent: source.extract()?,
            surfaces: source.getattr("surfaces")?.extract()?,
            filling: source.getattr("filling")?.extract()?,
        })
    }
}

impl Volume {
    fn build(self) -> Result<geometry::Volume> {
        let mut volume = match self.extent {
            Extent::Tube { radii, z } => geometry::Volume::tube(self.name, radii, z),
            Extent::Box { low, high } => geometry::Volume::cuboid(self.name, low, high),
        };
        for surface in self.surfaces {
            volume.surfaces.push(surface.build()?);
        }
        volume.material = self.filling.map(Material::build).transpose()?.map(Into::into);
        Ok(volume)
    }
}
