//! The light of files of charged tracks or of energy deposits, a piece at a time.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;
use navray_io::npy;
use navray_optics::{Genstep, PhotonGeometry, Source};

use super::charged::TrackOptions;
use super::deposits::DepositSteps;
use super::simulation::Simulation;
use super::track_light::TrackSteps;
use crate::observer::Observer;
use crate::summary::Summary;

/// Consecutive gensteps whose times count from one epoch, in ns.
#[derive(Default)]
pub struct Period {
    pub epoch: f64,
    pub gensteps: Vec<Genstep>,
    pub events: Vec<u32>,
    pub track_ids: Vec<i64>,
}

/// Reads files, and makes their gensteps.
pub trait GenstepMaker {
    fn warnings(&self) -> &[String];

    /// Whether events are known never to fall from one genstep to the next.
    fn events_rise(&self) -> bool;

    /// Whether there may be other events than 0.
    fn has_events(&self) -> bool;

    /// Some more, or `None` after the last.
    fn next(&mut self) -> Result<Option<Vec<Period>>>;

    /// Goes back to the first.
    fn restart(&mut self) -> Result<()>;

    /// How faults ended over 1% of the rows, if they did.
    fn failure(&self) -> Option<String>;

    fn describe(&self, summary: Summary) -> Summary;
}

/// Whether one of these cannot be read again.
pub fn has_pipe(paths: &[PathBuf]) -> bool {
    paths.iter().any(|it| it.exists() && !it.is_file() && !it.is_dir())
}

/// Makes gensteps as their light is needed.
pub struct ChargedLight<'a> {
    options: &'a TrackOptions,
    maker: Box<dyn GenstepMaker + 'a>,
    gensteps: u64,
    /// Light that was made to count it, and cannot be made again.
    kept: VecDeque<Source<'static>>,
    file: Option<npy::Writer<f32>>,
}

impl<'a> ChargedLight<'a> {
    pub fn open(
        options: &'a TrackOptions,
        geometry: &PhotonGeometry,
        simulation: &'a Simulation,
        first_event: u32,
    ) -> Result<Self> {
        let maker: Box<dyn GenstepMaker> = match options.deposits.is_empty() {
            true => Box::new(TrackSteps::open(options, geometry, simulation, first_event)?),
            false => Box::new(DepositSteps::open(&options.deposits, geometry, simulation)?),
        };
        let create = |path| npy::Writer::create(path, None, &[6, 4]);
        let file = options.gensteps_out.as_deref().map(create).transpose()?;
        Ok(Self { options, maker, gensteps: 0, kept: VecDeque::new(), file })
    }

    pub fn warnings(&self) -> &[String] {
        self.maker.warnings()
    }

    pub fn events_rise(&self) -> bool {
        self.maker.events_rise()
    }

    /// Some more light, or `None` after the last.
    pub fn next_piece(&mut self) -> Result<Option<Source<'static>>> {
        self.kept.pop_front().map_or_else(|| self.make_piece(), |piece| Ok(Some(piece)))
    }

    fn make_piece(&mut self) -> Result<Option<Source<'static>>> {
        let Some(periods) = self.maker.next()? else { return Ok(None) };
        let mut source = Source::default();
        for Period { epoch, gensteps, events, track_ids } in periods {
            if let Some(file) = &mut self.file {
                let mut rows = gensteps.clone();
                rows.iter_mut().for_each(|row| row.time = (f64::from(row.time) + epoch) as f32);
                file.append(&rows)?;
                // The gensteps of a lone event 0 need no numbers.
                if self.maker.has_events() {
                    file.append_labels(&events)?;
                }
            }
            self.gensteps += gensteps.len() as u64;
            let light = Source::gensteps_of_tracks(gensteps, epoch, track_ids);
            source = source.chain(light.with_events(events)?);
        }
        Ok(Some(source))
    }

    /// Reads all the files to count their photons, and goes back to the first. The light of a pipe,
    /// which cannot be read again, is kept.
    pub fn count_photons(&mut self, observer: &mut dyn Observer) -> Result<u64> {
        let has_pipe = has_pipe(&self.options.tracks) || has_pipe(&self.options.deposits);
        let (file, mut photons) = (self.file.take_if(|_| !has_pipe), 0);
        observer.begin("photons to share", None);
        while let Some(piece) = self.make_piece()? {
            observer.advance(piece.len())?;
            photons += piece.len();
            self.kept.extend(has_pipe.then_some(piece));
        }
        if !has_pipe {
            self.maker.restart()?;
            (self.gensteps, self.file) = (0, file);
        }
        Ok(photons)
    }

    /// The light as far as the photon in this row.
    pub fn up_to(&mut self, row: u64, observer: &mut dyn Observer) -> Result<Source<'static>> {
        let (mut source, mut photons) = (Source::default(), 0);
        while photons <= row
            && let Some(piece) = self.make_piece()?
        {
            observer.advance(0)?;
            photons += piece.len();
            source = source.chain(piece);
        }
        Ok(source)
    }

    pub fn failure(&self) -> Option<String> {
        self.maker.failure()
    }

    pub fn finish(self, summary: Summary) -> Result<Summary> {
        self.file.map(npy::Writer::finish).transpose()?;
        Ok((self.maker.describe(summary))
            .with("gensteps", self.gensteps)
            .with_output("gensteps_out", self.options.gensteps_out.as_deref()))
    }
}
