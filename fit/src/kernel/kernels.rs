//! The list of kernels. The tuned ones hold the code of one kind of field, and give the same bits
//! as the general ones.

use navray_core::{Precision, Real};
use navray_geometry::flat::Stock;
use navray_navigation::field::ConstantField;
use navray_navigation::internals::EvenMap;

use super::export::Export;
use super::field::SharedField;
use super::refine::scalar::{Follow, Read, Solve};
use super::seed::Seed;
use super::survey::Survey;

navray_device::kernels! {
    seed_fits<R> = Seed<'_, R>;
    read_nodes<R> = Read<'_, R>;
    follow<R> = Follow<'_, R, ConstantField<R>, true>;
    follow_in_map<R> = Follow<'_, R, EvenMap<'_, R>, true>;
    follow_any<R> = Follow<'_, R, SharedField<'_, R>, false>;
    solve_fits<R> = Solve<'_, R>;
    survey<R> = Survey<'_, R, ConstantField<R>, Stock, true>;
    survey_in_map<R> = Survey<'_, R, EvenMap<'_, R>, Stock, true>;
    survey_any<R> = Survey<'_, R, SharedField<'_, R>, Stock, false>;
    export_fits<R> = Export<'_, R>;
}

/// Whether a kernel has any code here. A tuned one is only in `f32`, and only for a GPU unless it
/// is `for_cpu` too.
pub const fn is_built<R: Real>(is_tuned: bool, for_cpu: bool) -> bool {
    let is_wanted = for_cpu || cfg!(target_arch = "nvptx64");
    !is_tuned || is_wanted && matches!(R::PRECISION, Precision::Single)
}
