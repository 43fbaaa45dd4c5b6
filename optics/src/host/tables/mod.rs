//! Puts a model on a device.

mod curves;

use std::collections::HashMap;

use navray_core::Real;
use navray_device::{Arena, ArenaBuilder, Device, DeviceError, Section};
use navray_solids::{NONE, SurfaceId};

use self::curves::CurvePacker;
use crate::host::model::OpticalModel;
use crate::host::model::curve::{Axis, Curve};
use crate::host::model::material::{Emitter, Material};
use crate::host::model::measured::{DavisTable, LutTable};
use crate::host::model::multifilm::Multifilm;
use crate::host::model::spectrum::{Delay, Spectrum};
use crate::host::model::surface::{
    Chances, Dichroic, Facets, Finish, Layer, Lobes, Reflectivity, Response,
};
use crate::kernel::tables::Tables;
use crate::kernel::tables::curves::{Curves, Knot};
use crate::kernel::tables::multifilm::{MultifilmRecord, Multifilms};
use crate::kernel::tables::polylines::Polylines;
use crate::kernel::tables::records::{
    DavisRow, EmitterRecord, MaterialRecord, SurfaceDetail, SurfaceRecord, kind, traits,
};
use crate::kernel::tables::rules::Rules;

/// An index of 0 stands for none, so a given one is at least this.
const LEAST_INDEX: f64 = 1e-4;

/// The owner of [`Tables`].
pub struct DeviceTables<R: Real> {
    arena: Arena,
    cells: Section<u32>,
    knots: Section<Knot<R>>,
    line_ends: Section<[u32; 2]>,
    line_points: Section<[R; 2]>,
    materials: Section<MaterialRecord<R>>,
    emitters: Section<EmitterRecord<R>>,
    surfaces: Section<SurfaceRecord>,
    details: Section<SurfaceDetail<R>>,
    multifilms: Section<MultifilmRecord<R>>,
    multifilm_values: Section<[f32; 4]>,
    davis_rows: Section<DavisRow>,
    davis_samples: Section<[f32; 2]>,
    surface_count: usize,
    rules: Rules,
    processes: ProcessSet,
}

/// The least of [`OpticalProcesses`](crate::OpticalProcesses) that some tables need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProcessSet {
    Plain,
    Rough,
    All,
}

impl<R: Real> DeviceTables<R> {
    /// What kernels read.
    pub fn view(&self) -> Tables<'_, R> {
        let arena = &self.arena;
        Tables {
            curves: Curves { cells: arena.view(self.cells), knots: arena.view(self.knots) },
            polylines: Polylines {
                ends: arena.view(self.line_ends),
                points: arena.view(self.line_points),
            },
            materials: arena.view(self.materials),
            emitters: arena.view(self.emitters),
            surfaces: arena.view(self.surfaces),
            details: arena.view(self.details),
            multifilms: Multifilms {
                records: arena.view(self.multifilms),
                values: arena.view(self.multifilm_values),
            },
            davis_rows: arena.view(self.davis_rows),
            davis_samples: arena.view(self.davis_samples),
            rules: self.rules,
        }
    }

    /// The same on another device.
    pub fn copy_to(&self, device: &Device) -> Result<Self, DeviceError> {
        Ok(Self { arena: self.arena.copy_to(device)?, ..*self })
    }

    /// Whether it needs [`OpticalProcesses`](crate::OpticalProcesses) with `RARE` set.
    pub fn has_rare(&self) -> bool {
        self.processes != ProcessSet::Plain
    }

    pub(crate) fn processes(&self) -> ProcessSet {
        self.processes
    }

    /// The number of the model's surfaces.
    pub fn surface_count(&self) -> usize {
        self.surface_count
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        self.arena.device()
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }
}

impl OpticalModel {
    /// Its tables on `device`.
    pub fn upload<R: Real>(&self, device: &Device) -> Result<DeviceTables<R>, DeviceError> {
        let mut packer = Packer::<R>::default();
        for material in self.materials() {
            packer.common_curves(material, self.rules());
        }
        let materials: Vec<_> = self.materials().iter().map(|m| packer.material(m)).collect();

        let lower = self.surfaces().iter().map(|surface| &surface.response);
        let upper = self.surfaces().iter().filter_map(|surface| surface.upper_half.as_ref());
        let (mut surfaces, details): (Vec<_>, Vec<_>) =
            lower.chain(upper).map(|response| packer.surface(response)).unzip();
        let mut next_upper = self.surfaces().len() as u32..;
        for (index, record) in surfaces.iter_mut().enumerate() {
            let halved = self.surfaces().get(index).and_then(|s| s.upper_half.as_ref());
            record.upper_half =
                SurfaceId(halved.and_then(|_| next_upper.next()).unwrap_or(index as u32));
        }

        let is_rare = surfaces.len() > self.surfaces().len()
            || surfaces.iter().any(|it| it.kind == kind::COATED || it.kind >= kind::FILM)
            || details.iter().any(|detail| detail.link != NONE);
        let is_rough = !packer.emitters.is_empty()
            || materials.iter().any(|material| material.lengths != NONE)
            || surfaces.iter().any(|surface| surface.kind >= kind::ROUGH_DIELECTRIC);
        let processes = match () {
            () if is_rare => ProcessSet::All,
            () if is_rough => ProcessSet::Rough,
            () => ProcessSet::Plain,
        };
        let mut builder = ArenaBuilder::default();
        Ok(DeviceTables {
            cells: builder.push(&packer.curves.cells),
            knots: builder.push(&packer.curves.knots),
            line_ends: builder.push(&packer.line_ends),
            line_points: builder.push(&packer.line_points),
            materials: builder.push(&materials),
            emitters: builder.push(&packer.emitters),
            surfaces: builder.push(&surfaces),
            details: builder.push(&details),
            multifilms: builder.push(&packer.multifilms),
            multifilm_values: builder.push(&packer.multifilm_values),
            davis_rows: builder.push(&packer.measured.davis_rows),
            davis_samples: builder.push(&packer.measured.davis_samples),
            arena: builder.upload(device)?,
            surface_count: self.surfaces().len(),
            rules: self.rules(),
            processes,
        })
    }
}

#[derive(Default)]
struct Packer<'a, R: Real> {
    curves: CurvePacker<R>,
    line_ends: Vec<[u32; 2]>,
    line_points: Vec<[R; 2]>,
    emitters: Vec<EmitterRecord<R>>,
    multifilms: Vec<MultifilmRecord<R>>,
    multifilm_values: Vec<[f32; 4]>,
    packed_multifilms: Vec<&'a Multifilm>,
    measured: Measured,
}

/// The tables of measured surfaces, each of which is packed once.
#[derive(Default)]
struct Measured {
    luts: HashMap<*const LutTable, u32>,
    davises: HashMap<*const DavisTable, u32>,
    davis_rows: Vec<DavisRow>,
    davis_samples: Vec<[f32; 2]>,
}

impl<'a, R: Real> Packer<'a, R> {
    fn polyline(&mut self, points: impl IntoIterator<Item = [f64; 2]>) -> u32 {
        let first = self.line_points.len() as u32;
        self.line_points.extend(points.into_iter().map(|point| point.map(R::of)));
        self.line_ends.push([first, self.line_points.len() as u32 - 1]);
        self.line_ends.len() as u32 - 1
    }

    fn spectrum(&mut self, spectrum: Option<&Spectrum>) -> u32 {
        let Some(Spectrum { axis, shares }) = spectrum else { return NONE };
        self.polyline(shares.iter().map(|&[share, wavelength]| match axis {
            Axis::Energy => [share, 1.0 / wavelength],
            Axis::Wavelength => [share, -wavelength],
        }))
    }

    fn common_curves(&mut self, material: &Material, rules: Rules) {
        let index = material.refractive_index.as_ref().map(|c| c.map(|n| n.max(LEAST_INDEX)));
        let speed_or_index = match rules {
            Rules::Chroma => index.clone().unwrap_or(Curve::constant(1.0)),
            _ => material.speed(),
        };
        self.curves.push(&[
            &material.absorption_length,
            &material.scattering_length,
            &speed_or_index,
        ]);
        self.curves.push(&[&index.unwrap_or_default()]);
    }

    fn material(&mut self, material: &Material) -> MaterialRecord<R> {
        let (mie, endless) = (material.mie.as_ref(), Curve::endless());
        let shifting = |k: usize| material.shifters.get(k).map(|s| &s.absorption_length);
        let lengths = [mie.map(|mie| &mie.length), shifting(0), shifting(1)];
        let shifters = self.emitters.len() as u32;
        material.shifters.iter().chain(&material.components).for_each(|e| self.emitter(e));
        let components = [0, 1, 2].map(|k| material.scintillation.components.get(k));
        let spectra = components.map(|component| component?.spectrum.as_ref());
        let mut scintillation = [NONE; 3];
        for k in 0..3 {
            scintillation[k] = match spectra[..k].iter().position(|it| *it == spectra[k]) {
                Some(same) => scintillation[same],
                None => self.spectrum(spectra[k]),
            };
        }
        MaterialRecord {
            lengths: match lengths {
                [None, None, None] => NONE,
                _ => self.curves.share(&lengths.map(|length| length.unwrap_or(&endless))),
            },
            shifters,
            components: [shifters + material.shifters.len() as u32, self.emitters.len() as u32],
            scintillation,
            decay_times: components.map(|it| it.map_or(0.0, |it| it.decay_time as f32)),
            spare: [0; 2],
            mie_forward: R::of(mie.map_or(0.0, |mie| mie.forward)),
            mie_backward: R::of(mie.map_or(0.0, |mie| mie.backward)),
            mie_forward_share: R::of(mie.map_or(0.0, |mie| mie.forward_share)),
            spare_number: R::ZERO,
        }
    }

    fn emitter(&mut self, emitter: &Emitter) {
        let (decay_time, delays) = match &emitter.delay {
            Delay::Prompt => (0.0, None),
            Delay::Exponential(mean) => (*mean, None),
            Delay::Fixed(time) => (0.0, Some(vec![[0.0, *time], [1.0, *time]])),
            Delay::Cumulative(points) => (0.0, Delay::shares(points)),
        };
        let record = EmitterRecord {
            decay_time: R::of(decay_time),
            curves: self.curves.share(&[&emitter.absorption_length, &emitter.photons]),
            spectrum: self.spectrum(emitter.spectrum.as_ref()),
            delay: delays.map_or(NONE, |points| self.polyline(points)),
            spare: 0,
        };
        self.emitters.push(record);
    }

    fn surface(&mut self, response: &'a Response) -> (SurfaceRecord, SurfaceDetail<R>) {
        let mut detail = SurfaceDetail {
            facets: R::ZERO,
            depth: R::ZERO,
            traits: 0,
            complex_index: NONE,
            gap_index: NONE,
            link: NONE,
        };
        let [kind, curves, more_curves] = match response {
            Response::Chances(chances) => self.chances(chances, &mut detail),
            Response::Finish(finish) => self.finish(finish, &mut detail),
            Response::Film(film) => {
                detail.depth = R::of(film.thickness);
                detail.traits = if film.transmissive { traits::TRANSMISSIVE } else { 0 };
                let curves = self.curves.share(&[&film.eta, &film.k, &film.detect]);
                [kind::FILM, curves, self.curves.share(&[&film.reflect_diffuse])]
            }
            Response::Dichroic(Dichroic { angles }) => {
                // The last angle comes twice, so that every angle has a table after its own.
                let rows = || angles.iter().chain(angles.last());
                let last = angles.len() - 1;
                detail.link = self
                    .polyline(rows().enumerate().map(|(i, row)| [row.angle, i.min(last) as f64]));
                let tables: Vec<_> =
                    rows().map(|row| self.curves.push(&[&row.reflect, &row.transmit])).collect();
                [kind::DICHROIC, tables[0], NONE]
            }
            Response::Multifilm(film) => {
                detail.link = self.multifilm(film);
                [kind::MULTIFILM, self.curves.share(&[&film.quantum_efficiency]), NONE]
            }
            Response::Lut(lut) => {
                detail.link = self.lut(&lut.table);
                let shares = [&lut.reflectivity, &lut.transmittance, &lut.efficiency];
                [kind::LUT, self.curves.share(&shares), NONE]
            }
            Response::Davis(davis) => {
                detail.link = self.davis(&davis.table);
                let unused = Curve::default();
                [kind::DAVIS, self.curves.share(&[&unused, &unused, &davis.efficiency]), NONE]
            }
        };
        (SurfaceRecord { kind, curves, more_curves, upper_half: SurfaceId::NONE }, detail)
    }

    fn chances(&mut self, chances: &Chances, detail: &mut SurfaceDetail<R>) -> [u32; 3] {
        let Chances { detect, absorb, reflect_diffuse, reflect_specular, reemit, spectrum } =
            chances;
        if reemit.greatest() > 0.0 {
            detail.link = self.spectrum(spectrum.as_ref());
        }
        // Probabilities that sum to 1 but for their rounding must let no light through.
        let plain = chances.sum_range()[0] > 1.0 - 1e-6 && detail.link == NONE;
        let more_curves = if plain { NONE } else { self.curves.share(&[absorb, reemit]) };
        [
            kind::CHANCES,
            self.curves.share(&[detect, reflect_diffuse, reflect_specular]),
            more_curves,
        ]
    }

    fn finish(&mut self, finish: &Finish, detail: &mut SurfaceDetail<R>) -> [u32; 3] {
        (detail.traits, detail.facets) = match finish.facets {
            Facets::Flat => (0, R::ZERO),
            Facets::SigmaAlpha(width) => (traits::GAUSSIAN, R::of(width)),
            Facets::Polish(polish) => (traits::POLISH, R::of(polish)),
        };
        detail.depth = R::of(1e6 * finish.roughness);
        let reflectivity = match &finish.reflectivity {
            Reflectivity::Given(given) => given,
            Reflectivity::Complex { real, imaginary } => {
                detail.complex_index = self.curves.share(&[real, imaginary]);
                &Curve::default()
            }
        };
        let lobes = (finish.lobes.as_ref())
            .map(|Lobes { spike, lobe, backscatter }| [spike, lobe, backscatter]);
        let given = detail.complex_index == NONE;
        let smooth = given && finish.facets == Facets::Flat && lobes.is_none();
        let matt = given && lobes.is_some_and(|all| all.iter().all(|c| c.greatest() == 0.0));
        let kind = match &finish.layer {
            Layer::Dielectric if smooth && finish.roughness == 0.0 => kind::DIELECTRIC,
            Layer::Dielectric => kind::ROUGH_DIELECTRIC,
            Layer::Opaque if smooth => kind::MIRROR,
            Layer::Opaque if matt => kind::MATT,
            Layer::Opaque => kind::OPAQUE,
            Layer::BackPainted { gap_index, matt } => {
                detail.gap_index = self.curves.share(&[&gap_index.map(|n| n.max(LEAST_INDEX))]);
                detail.traits |= if *matt { traits::MATT_PAINT } else { 0 };
                kind::BACK_PAINTED
            }
            Layer::Coated { index, thickness, frustrated } => {
                detail.gap_index = self.curves.share(&[index, &Curve::constant(*thickness)]);
                detail.traits |= if *frustrated { traits::FRUSTRATED } else { 0 };
                kind::COATED
            }
        };
        let curves = self.curves.share(&[reflectivity, &finish.transmittance, &finish.efficiency]);
        [kind, curves, lobes.map_or(NONE, |lobes| self.curves.share(&lobes))]
    }

    fn lut(&mut self, table: &'a LutTable) -> u32 {
        let next = self.line_ends.len() as u32;
        let first = *self.measured.luts.entry(table).or_insert(next);
        for row in table.rows.iter().filter(|_| first == next) {
            // Level steps, so that no rounding gives a cell between two.
            let mut sum = 0.0;
            self.polyline(row.iter().flat_map(|&(cell, share)| {
                let before = sum;
                sum += share;
                [[before, cell.into()], [sum, cell.into()]]
            }));
        }
        first
    }

    fn davis(&mut self, table: &'a DavisTable) -> u32 {
        let Measured { davises, davis_rows: rows, davis_samples: samples, .. } = &mut self.measured;
        *davises.entry(table).or_insert_with(|| {
            let (first_row, offset) = (rows.len() as u32, samples.len() as u32);
            let moved = |[first, count]: [u32; 2]| [first + offset, count];
            rows.extend(table.rows.iter().map(|row| DavisRow {
                reflected: moved(row.reflected),
                transmitted: moved(row.transmitted),
                ..*row
            }));
            samples.extend(&table.samples);
            first_row
        })
    }

    fn multifilm(&mut self, film: &'a Multifilm) -> u32 {
        let same = |other: &&Multifilm| (other.axes, &other.values) == (film.axes, &film.values);
        if let Some(table) = self.packed_multifilms.iter().position(same) {
            return table as u32;
        }
        self.packed_multifilms.push(film);
        self.multifilms.push(MultifilmRecord {
            wavelengths: film.axes.wavelengths.map(R::of),
            cosines: film.axes.cosines.map(R::of),
            window: film.axes.window.map(R::of),
            rows: film.axes.rows as u32,
            columns: film.axes.columns as u32,
            first: self.multifilm_values.len() as u32,
            spare: 0,
        });
        self.multifilm_values.extend(film.values.iter());
        self.multifilms.len() as u32 - 1
    }
}
