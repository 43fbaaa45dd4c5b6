//! Many read-only arrays in one allocation, sent to the device in one copy.

use std::marker::PhantomData;

use navray_core::grid::{Axis, GridCollection, GridTable};
use navray_core::{Jagged, JaggedView, Pod, Real, View, bytemuck};

use crate::host::allocator::ALIGNMENT;
use crate::host::buffer::Buffer;
use crate::host::device::Device;
use crate::host::error::DeviceError;

type Line = [u8; ALIGNMENT];

/// Gathers arrays on the host, each aligned to a cache line.
#[derive(Default)]
pub struct ArenaBuilder {
    lines: Vec<Line>,
}

/// Where one array lies in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct Section<T> {
    first_line: usize,
    len: usize,
    element: PhantomData<T>,
}

/// Where jagged rows lie in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct JaggedSections<T> {
    offsets: Section<u32>,
    items: Section<T>,
}

/// Where a collection of grids lies in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct GridSections<R, const N: usize> {
    axes: Section<[Axis<R>; N]>,
    edges: Section<R>,
    first_bins: Section<u32>,
}

impl ArenaBuilder {
    /// Adds an array.
    pub fn push<T: Pod>(&mut self, values: &[T]) -> Section<T> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let (first_line, bytes) = (self.lines.len(), bytemuck::cast_slice::<T, u8>(values));
        self.lines.resize(first_line + bytes.len().div_ceil(ALIGNMENT), [0; ALIGNMENT]);
        self.lines[first_line..].as_flattened_mut()[..bytes.len()].copy_from_slice(bytes);
        Section { first_line, len: values.len(), element: PhantomData }
    }

    /// Adds jagged rows.
    pub fn push_jagged<T: Pod>(&mut self, rows: &Jagged<T>) -> JaggedSections<T> {
        JaggedSections { offsets: self.push(rows.offsets()), items: self.push(rows.items()) }
    }

    /// Adds the axes of a collection of grids.
    pub fn push_grids<R: Real, const N: usize>(
        &mut self,
        table: &GridTable<R, N>,
    ) -> GridSections<R, N> {
        let GridCollection { axes, edges, first_bins } = table.view();
        GridSections {
            axes: self.push_view(axes),
            edges: self.push_view(edges),
            first_bins: self.push_view(first_bins),
        }
    }

    fn push_view<T: Pod>(&mut self, host_view: View<'_, T>) -> Section<T> {
        self.push(&host_view.iter().collect::<Vec<_>>())
    }

    /// Copies everything to `device`.
    pub fn upload(&self, device: &Device) -> Result<Arena, DeviceError> {
        Ok(Arena { lines: device.upload(&self.lines)? })
    }
}

/// The arrays of an [`ArenaBuilder`], on a device. Its methods panic if a section is not within it.
pub struct Arena {
    lines: Buffer<Line>,
}

impl Arena {
    /// A view of one array.
    pub fn view<T: Pod>(&self, section: Section<T>) -> View<'_, T> {
        let end = section.first_line * ALIGNMENT + section.len * size_of::<T>();
        assert!(end <= self.bytes(), "the section belongs to another arena");
        let len = section.len.try_into().expect("a view holds fewer than 2^32 elements");
        let first = self.lines.first().wrapping_add(section.first_line).cast();
        // SAFETY: the section is within the buffer and aligned, and any bytes make a `Pod` value.
        unsafe { View::from_raw(first, len, self.device().space()) }
    }

    /// A view of jagged rows.
    pub fn jagged<T: Pod>(&self, sections: JaggedSections<T>) -> JaggedView<'_, T> {
        JaggedView { offsets: self.view(sections.offsets), items: self.view(sections.items) }
    }

    /// A view of a collection of grids.
    pub fn grids<R: Real, const N: usize>(
        &self,
        sections: GridSections<R, N>,
    ) -> GridCollection<'_, R, N> {
        let GridSections { axes, edges, first_bins } = sections;
        GridCollection {
            axes: self.view(axes),
            edges: self.view(edges),
            first_bins: self.view(first_bins),
        }
    }

    /// The same arrays on another device, where the same sections find them.
    pub fn copy_to(&self, device: &Device) -> Result<Self, DeviceError> {
        Ok(Self { lines: device.upload(&self.lines.to_vec()?)? })
    }

    /// The size of the allocation.
    pub fn bytes(&self) -> usize {
        self.lines.len() * ALIGNMENT
    }

    /// The device that owns this arena.
    pub fn device(&self) -> &Device {
        self.lines.device()
    }
}
