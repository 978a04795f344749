use super::*;

#[test]
fn a_file_is_loaded_once_however_its_path_is_spelt() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dot.png");
    image::RgbaImage::new(1, 1).save(&path).unwrap();
    let mut library = Library::new(Files::disk());
    let first = library.image(&path).unwrap();
    std::fs::remove_file(&path).unwrap();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    for spelling in ["dot.png", "./dot.png", "sub/../dot.png"] {
        assert!(Arc::ptr_eq(&first, &library.image(&folder.path().join(spelling)).unwrap()), "{spelling}");
    }
}

#[test]
fn idle_images_are_dropped_and_used_ones_count_against_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.png", "b.png", "c.png"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| image::RgbaImage::new(5, 5).save(path).unwrap());
    // There is room for two images of 100 bytes, and unused images are not kept.
    let mut library = Library { memory: MemoryBudget::new(250), idle_bytes: 0, ..Library::new(Files::disk()) };
    let [first, second] = [0, 1].map(|index| library.image(&paths[index]).unwrap());
    let refusal = library.image(&paths[2]).unwrap_err();
    assert!(refusal.kind() == ErrorKind::Limit && refusal.to_string().contains("c.png"), "{refusal}");
    // The renderer may still hold an image that the world has released.
    let _drawn = Arc::clone(&second.0);
    drop(second);
    library.image(&paths[2]).unwrap();
    assert!(Arc::ptr_eq(&first, &library.image(&paths[0]).unwrap()));
}

#[test]
fn files_that_cannot_all_fit_are_refused_before_any_is_decoded() {
    let mut library = Library { memory: MemoryBudget::new(250), ..Library::new(Files::disk()) };
    let mut png = Image::new([5, 5], vec![0; 100]).unwrap().to_png().unwrap();
    // The file's header is whole, and its pixels are cut short.
    png.truncate(png.len() - 20);
    let files = ["a.png", "./a.png", "b.png", "c.png"].map(|name| (AssetKind::Image, PathBuf::from(name)));
    files.iter().for_each(|(_, path)| library.add_file(path.clone(), png.clone()));
    library.check_room(&files[..3]).unwrap();
    assert!(library.check_room(&files).unwrap_err().to_string().starts_with("c.png: a world's models"));
    assert!(library.image(&files[0].1).unwrap_err().to_string().starts_with("a.png: cannot decode"));
}

#[test]
fn ground_is_shared_while_used_and_then_forgotten() {
    let mut library = Library { idle_bytes: 0, ..Library::new(Files::disk()) };
    let kept = library.ground(Vec3::ONE, Relief::Seed(0)).unwrap();
    for seed in 1..4 {
        library.ground(Vec3::ONE, Relief::Seed(seed)).unwrap();
    }
    assert!(Arc::ptr_eq(&kept, &library.ground(Vec3::ONE, Relief::Seed(0)).unwrap()));
    assert_eq!(library.grounds.len(), 2);
}

#[test]
fn an_unused_table_gives_up_its_room() {
    let mut library = Library::new(Files::disk());
    library.add_file("log.csv".into(), b"t,x,y\n0,0,0\n1,1,0\n".into());
    library.add_file("a.png".into(), Image::new([5, 5], vec![0; 100]).unwrap().to_png().unwrap());
    let keys = Tracks::new().file("log.csv");
    let table_bytes = crate::tracks::read(&library.files, &keys).unwrap().show(&keys, None).unwrap().heap_bytes();
    // The table and the image of 100 bytes do not fit together.
    library.memory = MemoryBudget::new(table_bytes + 50);
    let table = library.table(&keys).unwrap();
    assert_eq!(library.image(Path::new("a.png")).unwrap_err().kind(), ErrorKind::Limit);
    drop(table);
    library.image(Path::new("a.png")).unwrap();
}
