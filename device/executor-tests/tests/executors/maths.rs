//! Every executor gives the bits that a plain call gives.

use navray_core::bytemuck::{bytes_of, pod_read_unaligned};
use navray_core::{Kernel, Random, Real, View, ViewMut};
use navray_executor_tests::maths::{CountMisroundings, Draw, Evaluate, FUNCTIONS};

use crate::on_every_device;

/// All triples of special values, then random ones: near 1, of any size, and of any bits.
fn arguments<R: Real>() -> Vec<[R; 3]> {
    let (tiny, epsilon) = (R::MIN_POSITIVE.to_f64(), R::EPSILON.to_f64());
    let sizes = [0.0, tiny * epsilon, tiny, 0.5, 1.0, 2_147_483_647.5, 4e9, 1.0 / tiny];
    let special: Vec<R> = (sizes.into_iter().chain([f64::INFINITY, f64::NAN]))
        .flat_map(|size| [R::of(size), -R::of(size)])
        .collect();
    let n = special.len();
    let triples = (0..n * n * n).map(|i| [i % n, i / n % n, i / n / n].map(|j| special[j]));

    let mut random = Random::new(1, 0, 0);
    let mut value = |kind| {
        let [sign, power] = random.uniform_pair::<f64>().map(|u| 2.0 * u - 1.0);
        match kind {
            0 => R::of(4.0 * sign),
            1 => R::of(sign * (25.0 * power).exp()),
            _ => pod_read_unaligned(&bytes_of(&random.words())[..size_of::<R>()]),
        }
    };
    triples.chain((0..90_000).map(|i| [i % 3; 3].map(&mut value))).collect()
}

fn functions_agree<R: Real>() {
    let arguments = arguments::<R>();
    let count = arguments.len() as u32;
    let mut expected = vec![[0.0; FUNCTIONS.len()]; arguments.len()];
    Evaluate { arguments: View::new(&arguments), results: ViewMut::new(&mut expected) }
        .run_range(0..count);
    on_every_device(|device| {
        let (input, mut output) = (device.upload(&arguments)?, device.buffer(arguments.len())?);
        device.launch(&Evaluate { arguments: input.view(), results: output.view_mut() }, count)?;
        let results = output.to_vec()?;
        let first_difference = |(f, name): (usize, &&str)| {
            let bits = |values: &[f64]| Real::canonical(values[f]).to_bits();
            let i = (0..results.len()).find(|&i| bits(&results[i]) != bits(&expected[i]))?;
            let (got, wanted): (f64, f64) = (results[i][f], expected[i][f]);
            Some(format!("{name} of {:?} is {got:?}, not {wanted:?}", arguments[i]))
        };
        let differences: Vec<_> =
            FUNCTIONS.iter().enumerate().filter_map(first_difference).collect();
        assert!(differences.is_empty(), "{differences:#?}");
        Ok(())
    });
}

fn draws_agree<R: Real>() {
    let (seed, count) = (0x0123_4567_89ab_cdef, 100_000);
    let (mut words, mut numbers) = (vec![[0; 4]; count], vec![[[R::ZERO; 2]; 2]; count]);
    Draw::<R> { seed, words: ViewMut::new(&mut words), numbers: ViewMut::new(&mut numbers) }
        .run_range(0..count as u32);
    on_every_device(|device| {
        let (mut its_words, mut its_numbers) = (device.buffer(count)?, device.buffer(count)?);
        let draw = Draw::<R> { seed, words: its_words.view_mut(), numbers: its_numbers.view_mut() };
        device.launch(&draw, count as u32)?;
        assert!(its_words.to_vec()? == words && its_numbers.to_vec()? == numbers);
        Ok(())
    });
}

#[test]
fn every_function_gives_the_same_bits_in_f32() {
    functions_agree::<f32>();
}

#[test]
fn every_function_gives_the_same_bits_in_f64() {
    functions_agree::<f64>();
}

#[test]
fn random_numbers_are_the_same_bits() {
    draws_agree::<f32>();
    draws_agree::<f64>();
}

#[test]
fn moderate_functions_are_correctly_rounded_for_every_f32() {
    on_every_device(|device| {
        let (mut count, stride) = (device.zeroed(1)?, if device.is_gpu() { 1 } else { 4099 });
        device
            .launch(&CountMisroundings { count: count.view_mut(), stride }, (1 << 31) / stride)?;
        assert_eq!(count.to_vec()?, [0]);
        Ok(())
    });
}
