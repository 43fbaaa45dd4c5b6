//! Graphs, splines and the axes of histograms.

use navray_io::root::{Cursor, Fault};

use crate::kernel::cubic::Cubic;

/// Of a spline's knots, and of the bins of an axis.
const MOST_POINTS: usize = 1 << 16;

pub fn points(bytes: &mut Cursor<'_>, what: &str) -> Result<usize, Fault> {
    check_points(bytes.count()?, what)
}

fn check_points(count: usize, what: &str) -> Result<usize, Fault> {
    match count {
        count @ ..=MOST_POINTS => Ok(count),
        count => Err(format!("there are {count} {what}, but the limit is {MOST_POINTS}")),
    }
}

/// The points of a `TGraph` or a `TSpline3`. One value serves for many objects in turn.
#[derive(Debug, Default)]
pub struct Knots {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// The segments of a `TSpline3`; empty for a graph.
    pub cubics: Vec<Cubic<f64>>,
}

impl Knots {
    /// The classes that [`read`](Self::read) knows.
    pub const CLASSES: [&str; 3] = ["TClonesArray", "TGraph", "TSpline3"];

    /// Reads an object of this class, or a `TClonesArray` of at most one. An empty one has no knots.
    pub fn read(&mut self, class: &str, bytes: &mut Cursor<'_>) -> Result<(), Fault> {
        self.clear();
        if class == "TClonesArray" {
            self.read_array(bytes)
        } else {
            self.read_element(class, bytes)
        }
    }

    fn read_element(&mut self, class: &str, bytes: &mut Cursor<'_>) -> Result<(), Fault> {
        match class {
            "TGraph" => self.read_graph(bytes),
            "TSpline3" => self.read_spline(bytes),
            _ => Err(format!("class {class} is not supported, only TGraph and TSpline3")),
        }
    }

    fn read_array(&mut self, bytes: &mut Cursor<'_>) -> Result<(), Fault> {
        const MEMBER_BY_MEMBER: u32 = 1 << 12;
        let (_, mut array) = bytes.object("TClonesArray", 4..=4)?;
        let (flags, _name) = (array.base_object()?, array.string_bytes()?);
        let class = array.string()?.split(';').next().unwrap_or_default();
        let (count, _lower_bound) = (array.count()?, array.number::<i32>()?);
        match count {
            0 => Ok(()),
            1 if flags & MEMBER_BY_MEMBER != 0 => Err(format!(
                "a TClonesArray of class {class}, written member by member, is not supported"
            )),
            1 if array.number::<u8>()? == 0 => Ok(()),
            1 => self.read_element(class, &mut array),
            _ => Err(format!("the TClonesArray holds {count} objects, but one spline is expected")),
        }
    }

    fn read_graph(&mut self, bytes: &mut Cursor<'_>) -> Result<(), Fault> {
        let (_, mut graph) = bytes.object("TGraph", 4..=5)?;
        graph.skip_objects(4)?;
        let points = points(&mut graph, "knots")?;
        self.x.extend(graph.array::<f64>(points)?);
        self.y.extend(graph.array::<f64>(points)?);
        Ok(())
    }

    fn read_spline(&mut self, bytes: &mut Cursor<'_>) -> Result<(), Fault> {
        let (_, mut spline) = bytes.object("TSpline3", 2..=2)?;
        let (_, mut base) = spline.object("TSpline", 2..=2)?;
        base.skip_objects(4)?;
        // The step and the range.
        base.skip(3 * 8)?;
        let (points, (_, mut list)) = (points(&mut base, "knots")?, spline.any_object()?);
        self.read_segments(&mut list, points)
    }

    /// Reads an entry of the branch `fPoly` of a split array that has at most one `TSpline3`.
    pub fn read_split_spline(&mut self, entry: &mut Cursor<'_>) -> Result<(), Fault> {
        self.clear();
        let (_, mut list) = entry.any_object()?;
        let (mut rest, mut points) = (list, 0);
        while !rest.is_empty() {
            rest.any_object()?;
            points += 1;
        }
        check_points(points, "knots")?;
        self.read_segments(&mut list, points)
    }

    pub fn clear(&mut self) {
        self.x.clear();
        self.y.clear();
        self.cubics.clear();
    }

    fn read_segments(&mut self, list: &mut Cursor<'_>, points: usize) -> Result<(), Fault> {
        for _ in 0..points {
            let (_, mut segment) = list.object("TSplinePoly3", 1..=1)?;
            let (_, mut knot) = segment.object("TSplinePoly", 2..=2)?;
            knot.base_object()?;
            self.x.push(knot.number()?);
            let (y, b, c, d) =
                (knot.number()?, segment.number()?, segment.number()?, segment.number()?);
            self.y.push(y);
            self.cubics.push(Cubic { y, b, c, d });
        }
        // The last knot begins no segment.
        self.cubics.pop();
        Ok(())
    }
}

/// The edges of each axis of a `TH1`, `TH2` or `TH3` with any type of content.
pub fn histogram_axes(class: &str, record: &[u8]) -> Result<Vec<Vec<f64>>, Fault> {
    let &[b'T', b'H', digit @ b'1'..=b'3', _] = class.as_bytes() else {
        return Err(format!(
            "class {class} is not supported here, only histograms such as TH2F and TH3F"
        ));
    };
    let (dimensions, mut bytes) = (digit - b'0', Cursor::new(record, 0));
    // Each class begins with its base: TH2F with TH2, and that with TH1.
    for _ in 0..dimensions.min(2) {
        (_, bytes) = bytes.any_object()?;
    }
    let (_, mut histogram) = bytes.object("TH1", 5..=8)?;
    histogram.skip_objects(4)?;
    let cells = histogram.count()?;
    (0..dimensions).map(|_| axis_edges(&mut histogram, cells)).collect()
}

/// The edges of a `TAxis`, which must have fewer bins than `cells`.
pub fn axis_edges(bytes: &mut Cursor<'_>, cells: usize) -> Result<Vec<f64>, Fault> {
    let (_, mut axis) = bytes.object("TAxis", 9..=10)?;
    axis.skip_objects(2)?;
    let bins = points(&mut axis, "bins on an axis")?;
    let (low, high) = (axis.number::<f64>()?, axis.number::<f64>()?);
    match axis.count()? {
        0 if bins < cells => {
            let width = (high - low) / bins as f64;
            Ok((0..bins).map(|edge| low + edge as f64 * width).chain([high]).collect())
        }
        edges if edges == bins + 1 => Ok(axis.numbers(edges)?.collect()),
        edges => Err(format!("an axis has {bins} bins and {edges} edges; the file is damaged")),
    }
}

/// The lines of a `TMacro`, as one text.
pub fn macro_text(bytes: &mut Cursor<'_>) -> Result<String, Fault> {
    let (_, mut content) = bytes.object("TMacro", 1..=1)?;
    content.skip_objects(1)?;
    let (mut list, mut text) = (content.pointee("TList")?, String::new());
    list.base_object()?;
    list.string_bytes()?;
    for _ in 0..list.count()? {
        let mut line = list.pointee("TObjString")?;
        line.base_object()?;
        text.extend([line.string()?, "\n"]);
        // The element's drawing option.
        list.string_bytes()?;
    }
    Ok(text)
}
