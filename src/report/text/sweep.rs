//! A sweep as people read it: a table for each guarantee.

use itertools::Itertools;

use super::TextStyle;
use super::page::{BOLD, DOUBT, FAINT, PLAIN, Page, tone, width};
use crate::pars::Sweep;
use crate::report::mission::Table;

impl Sweep {
    /// The sweep as people read it.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        for table in self.tables() {
            page.gap();
            page.put(BOLD, &table.guarantee.name).space(2).put(FAINT, &table.guarantee.place).end_line();
            page.paragraph(2, (PLAIN, ""), PLAIN, &table.guarantee.claim);
            page.gap();
            self.table(&mut page, &table);
            table.remarks().into_iter().for_each(|remark| page.paragraph(2, (DOUBT, "note: "), PLAIN, remark));
        }
        page.gap();
        page.put(BOLD, self.headline()).end_line();
        page.finish()
    }

    fn table(&self, page: &mut Page, table: &Table) {
        let heads = self.swept.iter().map(|it| &it.name[..]).chain(Table::HEADS).collect_vec();
        let rows = table.rows.iter().map(|(point, it)| point.values.values().cloned().chain(Table::cells(it)));
        let rows = rows.map(Vec::from_iter).collect_vec();
        // A method that did not run has no column.
        let columns = heads.iter().enumerate().filter_map(|(column, head)| {
            let widest = rows.iter().filter_map(|row| row.get(column)).map(|cell| width(cell)).max()?;
            (widest > 0).then_some((column, widest.max(width(head))))
        });
        let columns = columns.collect_vec();
        columns.iter().for_each(|&(column, room)| _ = page.space(2).cell(FAINT, heads[column], room));
        page.end_line();
        for (row, (_, assessment)) in rows.iter().zip(&table.rows) {
            for &(column, room) in &columns {
                let style = if column == self.swept.len() { tone(assessment.verdict) } else { PLAIN };
                page.space(2).cell(style, row.get(column).map_or("", String::as_str), room);
            }
            page.end_line();
        }
    }
}
