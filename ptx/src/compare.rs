//! Whether two builds of a crate have the same code.
//!
//! Their text can differ for other reasons. The names of functions and constants hold hashes of the
//! crates' versions, dependencies and folders. Those names decide the order of the definitions, and
//! the order decides the numbers in labels. The places of panics need no care: their paths are
//! relative, and their lines lie in hashed files.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use crate::nested_build::COMPILER;
use crate::stored::Agreement;

const ENTRY: &str = ".visible .entry ";
const FINGERPRINT: &str = "// navray fingerprint ";

/// How far the two agree, or what differs.
pub fn agreement(stored: &str, rebuilt: &str) -> Result<Agreement, String> {
    if lines_after(FINGERPRINT, stored) != lines_after(FINGERPRINT, rebuilt) {
        return Err("it was built from other source".into());
    }
    let (old, new) = (kernels(stored), kernels(rebuilt));
    if let Some(name) = (old.keys().chain(new.keys()))
        .find(|name| old.contains_key(*name) != new.contains_key(*name))
    {
        return Err(format!("kernel {name} was added or removed"));
    }
    let compiler = lines_after(COMPILER, stored);
    if compiler != lines_after(COMPILER, rebuilt) {
        let stored_by = compiler.first().unwrap_or(&"an unknown compiler").to_string();
        return Ok(Agreement::EntriesAndHash { stored_by });
    }
    let changed: Vec<_> = old.keys().copied().filter(|name| old[name] != new[name]).collect();
    if changed.is_empty() {
        return Ok(Agreement::Code);
    }
    Err(format!("the code of {} differs", changed.join(", ")))
}

fn lines_after<'a>(prefix: &str, ptx: &'a str) -> BTreeSet<&'a str> {
    ptx.lines().filter_map(|line| line.trim().strip_prefix(prefix)).collect()
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$.%".contains(letter)
}

/// The lines of each kernel, function and variable, without comments. Those that say which PTX it
/// is, and for which GPU, go under an empty name.
fn definitions(ptx: &str) -> HashMap<&str, Vec<&str>> {
    let (mut definitions, mut name) = (HashMap::<_, Vec<_>>::new(), "");
    for line in ptx.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end()) {
        if [".visible ", ".weak ", ".func ", ".global ", ".const ", ".shared ", ".extern "]
            .iter()
            .any(|start| line.starts_with(start))
        {
            // A function's result comes before its name.
            let head = line.split_once(") ").filter(|_| line.contains(".func "));
            let mut words = head.map_or(line, |(_, rest)| rest).split(|letter| !is_in_name(letter));
            let is_name = |word: &&str| {
                word.starts_with(|first: char| first != '.' && !first.is_ascii_digit())
            };
            name = words.find(is_name).unwrap_or_default();
            // A function's definition replaces its declaration.
            definitions.remove(name);
        }
        if !line.is_empty() {
            definitions.entry(name).or_default().push(line);
        }
    }
    definitions
}

/// Each kernel's text, followed by that of all it refers to. The names that the compiler chose are
/// replaced by numbers, in order of their first use.
fn kernels(ptx: &str) -> BTreeMap<&str, String> {
    let definitions = definitions(ptx);
    let text_of = |kernel| {
        let (mut text, mut numbers, mut pending) =
            (String::new(), HashMap::new(), vec![kernel, ""]);
        while let Some(name) = pending.pop() {
            for line in definitions.get(name).into_iter().flatten() {
                for part in line.split_inclusive(|letter| !is_in_name(letter)) {
                    let word = part.trim_end_matches(|letter| !is_in_name(letter));
                    if word.starts_with(['_', '$'])
                        || word.starts_with("prototype_")
                        || word.contains('_') && definitions.contains_key(word)
                    {
                        let next = numbers.len();
                        let number = numbers.entry(word).or_insert_with(|| {
                            pending.extend((word != kernel).then_some(word));
                            next
                        });
                        let _ = write!(text, "#{number}{}", &part[word.len()..]);
                    } else {
                        text += part;
                    }
                }
                text.push('\n');
            }
        }
        text
    };
    let entries = definitions.iter().filter(|(_, lines)| lines[0].starts_with(ENTRY));
    entries.map(|(&name, _)| (name, text_of(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "// navray compiler rustc 1\n.version 6.0\n\
        .func  (.param .b32 func_retval0) _RNvCs1_4core4half\n(\n)\n;\n\
        .global .align 1 .b8 anon_$_aa_$_0[2] = {1, 2};\n";
    const HALF: &str = ".func  (.param .b32 func_retval0) _RNvCs1_4core4half(\n)\n{\n\
        \tld.b8 %r1, [anon_$_aa_$_0];\n\tshr.u32 %r2, %r1, 1;\n}\n";
    const FIT: &str = ".visible .entry fit(\n)\n{\n\t// navray fingerprint f00d\n$L__BB0_1:\n\
        \t{ // callseq 0\n\tcall.uni _RNvCs1_4core4half;\n\t}\n\tbra $L__BB0_1;\n$L__BB0_2:\n}\n";
    const IDLE: &str = ".visible .entry idle(\n)\n{\n\t// navray fingerprint f00d\n\tret;\n}\n";

    fn after_edit(from: &str, to: &str) -> Result<Agreement, String> {
        let ptx = [HEAD, FIT, IDLE, HALF].concat();
        assert!(ptx.contains(from));
        agreement(&ptx.replace(from, to), &ptx)
    }

    #[test]
    fn names_and_order_are_not_code() {
        let moved = [("Cs1_", "Cs22_"), ("aa_$_0", "bb_$_7"), ("BB0", "BB2"), ("seq 0", "seq 3")]
            .iter()
            .fold([HEAD, HALF, IDLE, FIT].concat(), |ptx, (from, to)| ptx.replace(from, to));
        assert_eq!(agreement(&moved, &[HEAD, FIT, IDLE, HALF].concat()), Ok(Agreement::Code));
    }

    #[test]
    fn a_change_names_the_kernels_that_reach_it() {
        for (from, to) in [("shr", "shl"), ("{1, 2}", "{1, 3}"), ("BB0_1;", "BB0_2;")] {
            assert_eq!(after_edit(from, to), Err("the code of fit differs".into()));
        }
        assert_eq!(after_edit("6.0", "7.0"), Err("the code of fit, idle differs".into()));
    }

    #[test]
    fn with_another_compiler_only_entries_and_hash_are_compared() {
        let ours = [HEAD, FIT, IDLE, HALF].concat();
        let theirs = ours.replace("rustc 1", "rustc 2").replace("shr", "div");
        let stored_by = "rustc 2".into();
        assert_eq!(agreement(&theirs, &ours), Ok(Agreement::EntriesAndHash { stored_by }));
        assert!(agreement(&theirs.replace("f00d", "beef"), &ours).unwrap_err().contains("source"));
        assert!(agreement(&theirs.replace(IDLE, ""), &ours).unwrap_err().contains("idle"));
    }
}
