//! Gives each object its numbers for the charts of the `plot` key.

use rayon::prelude::*;

use crate::keys::Column;
use crate::scene::{Series, Table, Trajectory};
use crate::tracks::Reading;
use crate::tracks::reading::Field;
use crate::{Error, Result, limits};

pub fn apply(reading: &Reading, table: &mut Table, names: &[Column]) -> Result<()> {
    let records = &reading.records;
    // A list in a flag comes as one text with commas.
    let parts = |name: &Column| match reading.field(name) {
        Ok(_) => vec![name.clone()],
        Err(_) if name.is("none") => Vec::new(),
        Err(_) => name.to_string().split(',').map(|part| part.trim().into()).collect(),
    };
    let names = Vec::from_iter(names.iter().flat_map(parts));
    Error::check_count(names.len(), limits::PLOTS, "charts")?;
    for name in &names {
        let field = reading.field(name)?;
        let of_records = match field {
            Field::Speed => None,
            Field::Column(column) if records.sample.is_numeric(column) => {
                let reader = records.sample.plain_column(column);
                Some(records.column(column, |cell| Ok(records.number(&reader, cell)?.unwrap_or(f64::NAN) as f32))?)
            }
            _ => return Err(Error::bad_value(format!("`{name:.80}` has no numbers to chart"))),
        };
        let values = |object: &Trajectory| match &of_records {
            Some(numbers) => object.rows.iter().map(|row| numbers[row.source as usize]).collect(),
            None => reading.speeds(object),
        };
        table.objects.par_iter_mut().for_each(|object| object.plotted.push(Series::new(values(object))));
        table.plots.push(reading.title(field));
    }
    Ok(())
}
