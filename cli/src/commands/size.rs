use super::Outcome;
use crate::saves::show::{self, Cell, cell};
use crate::saves::{self, Access};
use crate::terminal;
use anstyle::AnsiColor;
use anyhow::{Context, Result};
use savegame_desk::sizes::Size;
use savegame_desk::tables;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

const BAR_WIDTH: u64 = 24;

/// Show where a save's bytes go
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// How many levels of fields to show
    #[arg(long, value_name = "N", default_value_t = 3)]
    depth: usize,
    /// How many of each level's largest fields to show
    #[arg(long, value_name = "N", default_value_t = 12)]
    top: usize,
    /// Print JSON, with all fields of each level
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    access: Access,
}

pub fn run(args: Args) -> Result<Outcome> {
    let document = args.access.open(&args.file)?;
    let header = document.header().context("the save has no header")?;
    let (file, mut sections) = (Size::of_file(header), BTreeMap::<_, Size>::new());
    let is_table = |name: &str| document.section(name).is_some_and(tables::is_table);
    for (name, section) in document.sections().filter(|it| !is_table(it.0)) {
        let size = sections
            .entry(tables::table_of(name, is_table).unwrap_or(name))
            .or_default();
        if section.stamp().is_some() {
            let value = args.access.value(&args.file, name, section)?;
            saves::while_showing("measuring", &args.file, || {
                size.add_value(value.root(), args.depth)
            });
        } else {
            size.bytes += section.size() as u64;
        }
    }

    let name = args.file.display().to_string();
    if args.json {
        let sections: Vec<_> = sections
            .iter()
            .map(|(name, node)| to_json(node, name))
            .collect();
        show::json(&json!({ "file": to_json(&file, &name), "sections": sections }))?;
        return Ok(Outcome::Fine);
    }
    let mut rows = tree(&file, &name, args.top);
    for (name, node) in &sections {
        rows.push(Vec::new());
        rows.extend(tree(node, &format!("{name}, uncompressed"), args.top));
    }
    let out = &mut terminal::stdout();
    show::table(out, &rows)?;
    out.flush()?;
    Ok(Outcome::Fine)
}

fn to_json(size: &Size, name: &str) -> Json {
    let children = size
        .largest_first()
        .into_iter()
        .map(|(name, it)| to_json(it, name));
    json!({ "name": name, "bytes": size.bytes, "items": size.items, "children": children.collect::<Json>() })
}

fn tree(size: &Size, name: &str, top: usize) -> Vec<Vec<Cell>> {
    let mut rows = vec![vec![
        cell(name).style(show::HEADING),
        cell(show::bytes(size.bytes)).right(),
    ]];
    branches(size, "", size.bytes.max(1), top, &mut rows);
    rows
}

fn branches(size: &Size, indent: &str, total: u64, top: usize, rows: &mut Vec<Vec<Cell>>) {
    let mut children = size.largest_first();
    let rest = children.split_off(top.min(children.len()));
    let others = (
        format!("{} more", rest.len()),
        Size::of(rest.iter().map(|it| it.1.bytes).sum()),
    );
    children.extend((!rest.is_empty()).then_some((&others.0, &others.1)));
    for (index, (name, node)) in children.iter().enumerate() {
        let (branch, below) = if index + 1 < children.len() {
            ("├─", "│  ")
        } else {
            ("└─", "   ")
        };
        let items = node
            .items
            .map(|count| format!(" [{count}]"))
            .unwrap_or_default();
        rows.push(vec![
            cell(format!("{indent}{branch} {name}{items}")),
            cell(show::bytes(node.bytes)).right(),
            cell(format!("{:.1}%", 100.0 * node.bytes as f64 / total as f64)).right(),
            cell(bar(node.bytes, total)).style(AnsiColor::Cyan.on_default()),
        ]);
        branches(node, &format!("{indent}{below}"), total, top, rows);
    }
}

fn bar(bytes: u64, total: u64) -> String {
    let eighths = (bytes.min(total) * BAR_WIDTH * 8).div_ceil(total) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
