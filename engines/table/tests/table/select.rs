//! Filtering and sorting.

use agentworks_table::{Selection, Table};

use crate::support::csv;

fn people() -> Table {
    csv("First name,city,price,day\n\
         Émile,New York,$10,2026-03-01 14:30\n\
         item 10,york,$9.50,2026-03-02 09:00\n\
         Item 2,,N/A,2025-12-31 10:30\n\
         ,York,$10,\n\
         zed,a:b,-$2,2026-04-01 08:00")
}

#[test]
fn filters_match_words_and_test_columns() {
    let cases: &[(&str, &[u32])] = &[
        ("  ", &[0, 1, 2, 3, 4]),
        ("YORK éMI", &[0]),
        ("\"new york\"", &[0]),
        ("\"new yo", &[0]),
        ("yorkyork", &[]),
        ("city:york", &[0, 1, 3]),
        ("City=york", &[1, 3]),
        ("city=\"new york\"", &[0]),
        ("city=\"\"", &[2]),
        ("city!=york", &[0, 2, 4]),
        ("\"first name\":item price>9", &[1]),
        ("\"first name\">\"item 9\"", &[1, 4]),
        ("price < 10", &[1, 4]),
        ("price>=9,5", &[0, 1, 3]),
        ("price=$10.00", &[0, 3]),
        ("price>", &[0, 1, 2, 3, 4]),
        ("price>cheap", &[]),
        ("day=2026-03-01", &[0]),
        ("day>2026-03", &[4]),
        ("day<\"2 Mar 2026\"", &[0, 2]),
        ("a:b", &[4]),
        ("10:30", &[2]),
    ];
    let table = people();
    for (filter, rows) in cases {
        assert_eq!(
            table.select(&Selection { filter: filter.to_string(), ..Default::default() }),
            *rows,
            "{filter}"
        );
    }
}

#[test]
fn sorting_is_natural_and_stable_with_empty_cells_last_both_ways() {
    let table = people();
    let both_ways = |column| {
        [false, true].map(|descending| {
            table.select(&Selection { sort: Some(column), descending, ..Default::default() })
        })
    };
    assert_eq!(both_ways(0), [[0, 2, 1, 4, 3], [4, 1, 2, 0, 3]]);
    assert_eq!(both_ways(1), [[4, 0, 1, 3, 2], [1, 3, 0, 4, 2]]);
    assert_eq!(both_ways(2), [[4, 1, 0, 3, 2], [0, 3, 1, 4, 2]]);
    assert_eq!(both_ways(3), [[2, 0, 1, 4, 3], [4, 1, 0, 2, 3]]);
    assert_eq!(both_ways(9), [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4]]);
}

#[test]
fn filters_ignore_accents() {
    let table = csv("Prénom,town\nÉmile,Łódź\nEmile,Gießen\nNguyễn,Tromsø");
    let cases: &[(&str, &[u32])] = &[
        ("emile", &[0, 1]),
        ("prenom=émile", &[0, 1]),
        ("town:lodz", &[0]),
        ("giessen", &[1]),
        ("nguyen tromso", &[2]),
        ("\u{301}", &[0, 1, 2]),
    ];
    for (filter, rows) in cases {
        let selection = Selection { filter: filter.to_string(), ..Default::default() };
        assert_eq!(table.select(&selection), *rows, "{filter}");
    }
}
