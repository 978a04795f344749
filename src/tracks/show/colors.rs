//! Chooses the colours of a table's objects, and builds the legend that explains them.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::color::{Color, PackedColor};
use crate::keys::{Scheme, Tracks};
use crate::limits::TABLE_OBJECTS;
use crate::scene::{Legend, Table, Trajectory};
use crate::tracks::Reading;
use crate::tracks::reading::Field;
use crate::tracks::rows::{in_natural_order, quantile};
use crate::tracks::source::Cell;
use crate::{Error, Result};

/// The share of the numbers that lie beyond each end of the scale, so that one wild value does not flatten the rest.
const OUTLIERS: f64 = 0.02;
/// The rough number of rows whose numbers stand for all in finding the scale's ends.
const SAMPLED: usize = 50_000;
/// The number of steps from one end of the scale to the other.
const SCALE_STEPS: usize = 1020;
/// The most categories that a legend lists. A longer list would tell nothing.
const MOST_ENTRIES: usize = 20;
/// By default, ids take only this many strong colours.
const ID_COLORS: usize = 10;
/// The sRGB colour of a row whose cell is empty.
const UNKNOWN: u32 = 0x909090;

/// A row's cell in the `color_by` column, in 32 bits. It holds a number as a float, or the index of a text as the
/// payload of a NaN.
#[derive(Clone, Copy, PartialEq)]
struct ColorCell(u32);

impl ColorCell {
    const MISSING: Self = Self(u32::MAX);
    /// The bits of the NaN that stands for the text with index 0.
    const TEXTS: u32 = 0x7fc0_0000;

    fn of_number(number: f32) -> Self {
        if number.is_finite() { Self(number.to_bits()) } else { Self::MISSING }
    }

    /// Returns the cell for a text, and adds the text to `texts` if it is new.
    fn of_text(text: &str, texts: &mut HashMap<String, u32>) -> Result<Self> {
        if !texts.contains_key(text) {
            Error::check_count(texts.len() + 1, TABLE_OBJECTS, "different texts to colour by")?;
            texts.insert(text.to_owned(), texts.len() as u32);
        }
        Ok(Self(Self::TEXTS + texts[text]))
    }

    fn number(self) -> Option<f32> {
        Some(f32::from_bits(self.0)).filter(|number| number.is_finite())
    }

    fn text(self) -> Option<usize> {
        self.0.checked_sub(Self::TEXTS).map(|index| index as usize).filter(|&index| index < TABLE_OBJECTS)
    }
}

pub fn given_range(keys: &Tracks) -> Result<Option<[f64; 2]>> {
    match keys.color_range.get().map(Vec::as_slice) {
        None => Ok(None),
        Some(&[first, second]) if first != second => Ok(Some([first, second])),
        Some(_) => Err(Error::bad_value("it is two different numbers, one for each end of the palette")),
    }
}

pub fn apply(reading: &Reading, table: &mut Table, keys: &Tracks, range: Option<[f64; 2]>) -> Result<()> {
    let field = match keys.color_by.get() {
        Some(name) if name.is("none") => return Ok(()),
        Some(name) => reading.field(name)?,
        None => Field::Id,
    };
    let scheme = keys.palette.get().map(|palette| palette.scheme()).transpose()?;
    let mut texts = HashMap::new();
    let cells: Vec<Vec<ColorCell>> = match field {
        Field::Id => {
            color_by_id(reading, table, scheme);
            return Ok(());
        }
        Field::Speed => {
            let of_object = |object| reading.speeds(object).into_iter().map(ColorCell::of_number).collect();
            table.objects.par_iter().map(of_object).collect()
        }
        Field::Column(column) => {
            let of_records = read_column(reading, column, &mut texts)?;
            let of_object =
                |object: &Trajectory| object.rows.iter().map(|row| of_records[row.source as usize]).collect();
            table.objects.par_iter().map(of_object).collect()
        }
    };

    let mut categories = Vec::from_iter(texts.keys().map(|text| Category { name: text, is_shown: false }));
    categories.sort_by_key(|category| texts[category.name]);
    cells.iter().flatten().filter_map(|cell| cell.text()).for_each(|index| categories[index].is_shown = true);
    let text_colors = category_colors(&categories, scheme.as_ref().unwrap_or(&Scheme::for_categories()), true);

    // A list with one colour to spare gives that to the empty cells, such as those of a match's ball.
    let unknown = match &scheme {
        Some(Scheme::List(colors)) if !texts.is_empty() && colors.len() == texts.len() + 1 => colors[texts.len()],
        _ => Color::hex(UNKNOWN),
    };

    let range = scale_ends(&cells).map(|found| range.unwrap_or(found));
    let scheme = scheme.unwrap_or(Scheme::FOR_NUMBERS);
    let scale = Vec::from_iter((0..=SCALE_STEPS).map(|step| scheme.at(step as f32 / SCALE_STEPS as f32)));
    let color = |cell: &ColorCell| match (cell.number().zip(range), cell.text()) {
        (Some((number, [first, second])), _) => {
            let share = if first == second { 0.5 } else { (f64::from(number) - first) / (second - first) };
            scale[(share.clamp(0.0, 1.0) * SCALE_STEPS as f64).round() as usize]
        }
        (_, Some(index)) => text_colors[index],
        _ => unknown,
    };
    table.objects.par_iter_mut().zip(&cells).for_each(|(object, cells)| {
        object.color = Some(color(&cells[0]));
        if cells.iter().any(|cell| *cell != cells[0]) {
            object.colors = cells.iter().map(|cell| color(cell).packed()).collect::<Vec<PackedColor>>();
        }
    });
    let title = reading.title(field);
    table.legend = match range {
        Some([first, second]) if first == second => {
            Some(Legend::Swatches { title, entries: vec![(scheme.at(0.5), (first as f32).to_string())] })
        }
        Some(range) => Some(Legend::bar(title, &scheme, range)),
        None => swatches(title, &categories, &text_colors),
    };
    Ok(())
}

fn read_column(reading: &Reading, column: usize, texts: &mut HashMap<String, u32>) -> Result<Vec<ColorCell>> {
    let records = &reading.records;
    let reader = records.sample.plain_column(column);
    records.column(column, |cell| match (records.number(&reader, cell)?, cell) {
        (Some(number), _) => Ok(ColorCell::of_number(number as f32)),
        (None, Cell::Text(text)) => ColorCell::of_text(text, texts),
        (None, typed) => ColorCell::of_text(&typed.to_string(), texts),
    })
}

fn color_by_id(reading: &Reading, table: &mut Table, scheme: Option<Scheme>) {
    let by_default =
        || Scheme::List((0..ID_COLORS).map(|index| Scheme::for_categories().of_category(index, 0)).collect());
    let mut shown = table.objects.iter().peekable();
    let categories =
        Vec::from_iter(reading.whole.objects.iter().map(|object| Category {
            name: &object.id,
            is_shown: shown.next_if(|shown| shown.id == object.id).is_some(),
        }));
    let colors = category_colors(&categories, &scheme.unwrap_or_else(by_default), false);
    let shown_colors = categories.iter().zip(&colors).filter(|(category, _)| category.is_shown);
    for (object, (_, &color)) in table.objects.iter_mut().zip(shown_colors) {
        object.color = Some(color);
    }
    let first = table.objects[0].color;
    table.legend = match first {
        Some(color) if table.objects.iter().all(|object| object.color == first) => Some(Legend::OneColor(color)),
        _ => swatches(reading.title(Field::Id), &categories, &colors),
    };
}

/// An id, or a text of the `color_by` column.
struct Category<'a> {
    name: &'a str,
    /// Whether any row that passes the filter has it.
    is_shown: bool,
}

/// Returns each category's colour. If the file's categories are few, each keeps its colour whatever the filter. With
/// `reads_colors`, a name such as "red" is its own colour, so that a team called that is not drawn blue.
fn category_colors(categories: &[Category<'_>], scheme: &Scheme, reads_colors: bool) -> Vec<Color> {
    let are_few = categories.len() <= scheme.distinct_count().min(MOST_ENTRIES);
    let mut ranked = Vec::from_iter((0..categories.len()).filter(|&index| are_few || categories[index].is_shown));
    ranked.sort_by(|&a, &b| in_natural_order(categories[a].name, categories[b].name));
    let mut colors = vec![Color::hex(UNKNOWN); categories.len()];
    for (rank, &index) in ranked.iter().enumerate() {
        let own = if reads_colors { Color::from_css(categories[index].name) } else { None };
        colors[index] = own.unwrap_or_else(|| scheme.of_category(rank, ranked.len()));
    }
    colors
}

/// Returns the legend of the categories that show. It would tell nothing if they were one, or many, or shared colours.
fn swatches(title: String, categories: &[Category<'_>], colors: &[Color]) -> Option<Legend> {
    let shown = categories.iter().zip(colors).filter(|(category, _)| category.is_shown).take(MOST_ENTRIES + 1);
    let mut entries = Vec::from_iter(shown.map(|(category, &color)| (color, category.name.to_owned())));
    entries.sort_by(|a, b| in_natural_order(&a.1, &b.1));
    let is_distinct = |index: usize| entries[..index].iter().all(|(color, _)| *color != entries[index].0);
    let tells = (2..=MOST_ENTRIES).contains(&entries.len()) && (0..entries.len()).all(is_distinct);
    tells.then_some(Legend::Swatches { title, entries })
}

/// Returns the numbers at the two ends of the scale, leaving out the outliers. If nearly all numbers are equal, the
/// outliers are kept, since they are all that there is to show.
fn scale_ends(cells: &[Vec<ColorCell>]) -> Option<[f64; 2]> {
    let numbers = || cells.iter().flatten().filter_map(|cell| cell.number().map(f64::from));
    let sample = Vec::from_iter(numbers().step_by(numbers().count().div_ceil(SAMPLED) | 1));
    let negated = sample.iter().map(|number| -number).collect();
    let [low, high] = [quantile(sample, OUTLIERS)?, -quantile(negated, OUTLIERS)?];
    Some(if low < high { [low, high] } else { [numbers().reduce(f64::min)?, numbers().reduce(f64::max)?] })
}
