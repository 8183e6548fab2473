//! Nav2 maps.

use std::fs;
use std::path::Path;

use image::{GrayAlphaImage, ImageBuffer, Luma, RgbImage};
use itertools::iproduct;
use skillcheck::map::Cell::{Free, Occupied, Unknown};
use skillcheck::map::{Counts, Map};
use skillcheck::source::Error;

use crate::support::shared;

const YAML: &str =
    "image: floor.pgm\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n";

fn read_with(yaml: impl AsRef<[u8]>, save: impl FnOnce(&Path)) -> Result<Map, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("floor.yaml"), yaml).unwrap();
    save(folder.path());
    Map::read(&folder.path().join("floor.yaml")).map_err(|fault| Error::from(fault).to_string())
}

fn read(yaml: impl AsRef<[u8]>, image: impl AsRef<[u8]>) -> Result<Map, String> {
    read_with(yaml, |folder| fs::write(folder.join("floor.pgm"), image).unwrap())
}

fn pgm(width: usize, greys: &[u8]) -> Vec<u8> {
    [format!("P5\n# saved\n{width} {}\n255\n", greys.len() / width).as_bytes(), greys].concat()
}

#[test]
fn greys_become_cells_as_in_nav2() {
    let cells = |yaml: String, greys: &[u8]| read(yaml, pgm(greys.len(), greys)).unwrap().cells().to_vec();
    assert_eq!(cells(YAML.into(), &[0, 89, 90, 191, 192, 205]), [Occupied, Occupied, Unknown, Unknown, Free, Free]);
    assert_eq!(cells(YAML.replace("0.25", "0.196"), &[205, 206]), [Unknown, Free]);
    assert_eq!(cells(YAML.replace("0.25", "0").replace("0.65", "1"), &[0, 1, 255]), [Occupied, Unknown, Free]);
    for yes in ["1", "true", "True", "yes"] {
        assert_eq!(cells(YAML.replace("negate: 0", &format!("negate: {yes}")), &[0, 255]), [Free, Occupied]);
    }
    assert_eq!(cells(format!("{YAML}mode: Scale"), &[0, 128, 191, 255]), [Occupied, Unknown, Free, Free]);
    assert_eq!(cells(format!("{YAML}mode: RAW"), &[0, 50, 100, 255]), [Free, Unknown, Occupied, Unknown]);
}

#[test]
fn other_images_are_read() {
    let cells = |name: &str, more: &str, image: image::DynamicImage| {
        let yaml = YAML.replace("floor.pgm", name) + more;
        read_with(yaml, |folder| image.save(folder.join(name)).unwrap()).unwrap().cells().to_vec()
    };
    let see_through = GrayAlphaImage::from_raw(3, 1, vec![0, 255, 0, 254, 255, 255]).unwrap();
    assert_eq!(cells("étage 1.png", "", see_through.clone().into()), [Occupied, Unknown, Free]);
    assert_eq!(cells("a.png", "mode: raw", see_through.into()), [Free, Free, Unknown]);
    let colours = RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 255, 0, 255, 255, 0]).unwrap();
    assert_eq!(cells("a.bmp", "", colours.into()), [Occupied, Unknown, Free]);
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(2, 1, vec![300, 65000]).unwrap();
    assert_eq!(cells("a.png", "", deep.into()), [Occupied, Free]);
    assert_eq!(read(YAML, "P2 3 1 15 0 8 15").unwrap().cells(), [Occupied, Unknown, Free]);
}

#[test]
fn the_origin_is_the_lower_left_corner_and_the_grid_turns_round_it() {
    let image = pgm(2, &[0, 255, 255, 255, 255, 128]);
    let map = read(YAML, &image).unwrap();
    assert_eq!((map.size(), map.counts()), ([2, 3], Counts { free: 4, occupied: 1, unknown: 1 }));
    assert_eq!(map.locate([1.1, 3.4]).map(|at| map.cell(at)), Some(Occupied));
    assert_eq!([[0.9, 2.1], [2.0, 2.1], [f64::NAN, 2.1]].map(|point| map.locate(point)), [None; 3]);
    let turned = read(YAML.replace("2, 0]", "2, 1.5707963]"), &image).unwrap();
    assert_eq!(turned.locate([-0.4, 2.1]), Some([0, 2]));
    let [x, y] = turned.to_world(turned.to_grid([7.0, -3.0]));
    assert!((x - 7.0).hypot(y + 3.0) < 1e-9);
}

#[test]
fn yaml_is_read_as_people_save_it() {
    let windows = format!("\u{feff}# Büro\n{YAML}other: 1\n").replace('\n', "\r\n").replace(": ", ":\u{a0}");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for yaml in [windows.as_bytes(), &utf16] {
        assert_eq!(read(yaml, pgm(1, &[0])).unwrap().origin(), [1.0, 2.0, 0.0]);
    }
}

#[test]
fn faults_show_their_place() {
    let good = pgm(1, &[0]);
    for (yaml, image, expected) in [
        (YAML.replace("0.5", "0"), &good[..], "floor.yaml:2: `resolution`"),
        (YAML.replace("0.5", "fine"), &good, "floor.yaml:2: this is not a map"),
        (YAML.replace(", 0]", "]"), &good, "floor.yaml:3: `origin` has three"),
        (YAML.replace("negate: 0", "negate: maybe"), &good, "floor.yaml:4: `negate`"),
        (YAML.replace("0.65", "65"), &good, "from 0 to 1"),
        (YAML.replace("0.25", "0.7"), &good, "above `occupied_thresh`"),
        (YAML.replace("free_thresh", "free"), &good, "`free_thresh`"),
        (YAML.replace("0.25", ".nan"), &good, "floor.yaml:6: "),
        (format!("{YAML}mode: trinery"), &good, "did you mean `trinary`?"),
        (YAML.replace("floor", "gone"), &good, "floor.yaml:1: cannot read"),
        ("# nothing".into(), &good, "this is not a map"),
        ("P5 1 1 255 \0".into(), &good, "is not text"),
        (YAML.into(), b"P5 9 9 255 abc", "as an image"),
        (YAML.into(), b"hello", "as an image"),
        (YAML.into(), b"P5 90000 90000 255 abc", "90000 by 90000 cells"),
    ] {
        let fault = read(&yaml, image).unwrap_err();
        assert!(fault.contains(expected), "{yaml}: {fault}");
    }
}

#[test]
fn clearances_equal_a_search_of_every_cell() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (width, height, rarity) = (random.usize(1..20), random.usize(1..20), random.u8(1..60));
        let greys: Vec<u8> = (0..width * height).map(|_| if random.u8(..rarity) == 0 { 0 } else { 255 }).collect();
        let map = read(YAML, pgm(width, &greys)).unwrap();
        let around = iproduct!(-1..=width as isize, -1..=height as isize);
        let blocked: Vec<_> = around.filter(|&(x, y)| map.cell([x as usize, y as usize]) != Free).collect();
        for (cell, found) in map.clearances().into_iter().enumerate() {
            let (column, row) = ((cell % width) as isize, (cell / width) as isize);
            let least = blocked.iter().map(|(x, y)| (x - column).pow(2) + (y - row).pow(2)).min().unwrap();
            assert_eq!(found, (least as f32).sqrt() * 0.5);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn public_maps_have_their_known_counts() {
    for (file, occupied, free, unknown) in [
        ("depot/depot.yaml", 5_947, 179_481, 0),
        ("turtlebot3_world/map.yaml", 795, 7_939, 138_722),
        ("small_house/map.yaml", 3_442, 63_021, 183_537),
    ] {
        assert_eq!(Map::read(&shared("data/maps").join(file)).unwrap().counts(), Counts { free, occupied, unknown });
    }
}
