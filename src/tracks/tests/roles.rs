//! Tests which columns are chosen, and in what units.

use glam::Quat;

use super::*;

/// Asserts the forward and up directions of a table's first object at its first row.
#[track_caller]
fn assert_faces(text: &str, flags: &[&str], [ahead, up]: [Vec3; 2]) {
    let rotation = read(text, flags).unwrap().objects[0].rows[0].pose().rotation;
    let seen = [rotation * Vec3::Z, rotation * Vec3::Y];
    assert!(seen[0].distance(ahead) < 2e-3 && seen[1].distance(up) < 2e-3, "{seen:?}");
}

#[test]
fn a_unit_counts_wherever_it_stands() {
    let twin = "t,x,y\n0,0,0\n60,304.8,30.48\n";
    for text in [
        "t_min,x_ft,y_ft\n0,0,0\n1,1000,100\n",
        "time(minutes),X (ft MSL),y [feet]\n0,0,0\n1,1000,100\n",
        "#min, ft, ft msl\nt,x,y\n0,0,0\n1,1000,100\n",
        "t,x,y\nmin,ft,[ft]\n0,0,0\n1,1000,100\n",
        "t,x,y\n0 s,0 ft,0m\n1 min,\"1,000 ft\",3048 cm\n1 min,304.8 m,30.48\n",
        "t [ms],x [um],y [in]\n0,0,0\n60000,304800000,1200\n",
    ] {
        reads_as(text, twin);
    }
    let degrees = "t,lat,lon\n0,-30,-45\n90,-30.005,-45.0125\n";
    reads_as(
        "t,lat [rad],lon [rad]\n0,-0.5235987755983,-0.7853981633974\n90,-0.5236860420609,-0.7856163295539\n",
        degrees,
    );
    reads_as("t,latitudeE7,longitudeE7\n0,-300000000,-450000000\n90,-300050000,-450125000\n", degrees);
    reads_as("t,lat,N/S,lon,E/W\n0,30,S,45,W\n90,30.005,S,45.0125,W\n", degrees);
    reads_as("t,lat,lon\n0,30S,W45\n90,30.005° S,45.0125 W\n", degrees);
    reads_as("t;lat;lon\n0;30°0'0\"S;45°0'W\n90;30°0'18\"S;45°0.75'W\n", degrees);
}

#[test]
fn thousands_are_told_from_decimals_by_the_whole_file() {
    let twin = "t,x,y\n0,800,0.5\n1,1250,0.5\n2,12500,0.5\n";
    for text in [
        "t,x,y\n0,800,0.5\n1,\"1,250\",0.5\n2,\"12,500\",0.5\n",
        "t;x;y\n0;800;0,5\n1;1.250;0,5\n2;12.500;0,5\n",
        "t;x;y\n0;800;0,5\n1;1 250;0,5\n2;12\u{202f}500,0;0,5\n",
        "t;x;y\n0;800;0.5\n1;1'250;0.5\n2;12’500;0.5\n",
    ] {
        reads_as(text, twin);
    }
    reads_as("t;x;y\n0;800;1\n1;1.250;1\n", "t,x,y\n0,800,1\n1,1250,1\n");
    reads_as("t;x;y\n0;0,125;1\n1;1,250;1\n", "t,x,y\n0,0.125,1\n1,1.25,1\n");
}

#[test]
fn times_in_many_spellings_are_the_same_times() {
    let variants = [
        ["202606010858", "202606010859", "202606010900"],
        ["20260601085800", "20260601085900", "20260601090000"],
        ["23:59:00", "00:00:00", "00:01:00"],
        ["11:59 PM", "12:00 AM", "12:01 AM"],
        ["23:59:00", "24:00:00", "1 days 00:01:00"],
        ["44:10", "45:10", "46:10"],
        ["085900", "090000", "090100"],
        ["2025-01-14 09:30:00.000 America/Denver", "2025-01-14 16:31:00 UTC", "2025-01-14 17:32:00 CET"],
        ["2025-11-02 01:59 America/Denver", "2025-11-02 01:00 America/Denver", "2025-11-02 01:01 America/Denver"],
        ["\"Jun 1, 2026 8:58 AM\"", "\"Jun 1, 2026 8:59 AM\"", "\"Jun 1, 2026 9:00 AM\""],
    ];
    let in_parts = [
        ("date,time", ["20260601,23:59:00", "20260602,00:00:00", "20260602,00:01:00"]),
        ("year,month,day,hour,minute", ["2026,6,1,23,59", "2026,6,2,0,0", "2026,6,2,0,1"]),
        ("secs,nsecs", ["1750000000,500", "1750000060,500", "1750000120,500"]),
        ("date", ["46174.25", "46174.2506944444445", "46174.251388888889"]),
    ];
    for (names, times) in variants.map(|times| ("time", times)).into_iter().chain(in_parts) {
        let text = table_text(&format!("{names},x,y"), 3, |row| format!("{},{},0", times[row as usize], 50 * row));
        reads_as(text, "t,x,y\n0,0,0\n60,50,0\n120,100,0\n");
    }
    let clock = |text: &str, flags: &[&str]| {
        read(format!("time,x,y\n{text},0,0\n"), flags).unwrap().calendar.text(Duration::ZERO)
    };
    assert_eq!(clock("2025-07-14 09:30 America/Denver", &[]), "2025-07-14 09:30:00.00 UTC-06");
    assert_eq!(clock("46174.25", &["time_unit=d"]), "2026-06-01 06:00:00.00");
}

#[test]
fn each_object_of_a_file_that_goes_object_by_object_passes_midnight_for_itself() {
    let by_object =
        |times: [&str; 4]| table_text("id,time,x,y", 4, |row| format!("{},{},{row},0", row / 2, times[row as usize]));
    reads_as(
        by_object(["23:00:00", "03:00:00", "22:59:00", "00:00:00"]),
        &by_object(["60", "14460", "0", "3660"]).replace("time", "seconds"),
    );
    reads_as(
        by_object(["06:00:00", "17:00:00", "06:00:00", "07:00:00"]),
        &by_object(["0", "39600", "0", "3600"]).replace("time", "seconds"),
    );
}

#[test]
fn the_id_is_what_makes_motion_continuous() {
    let position = |row: i32| format!("{},{}", 30 * (row % 4) + row / 4, 7 * (row % 4));
    let team = |row: i32| ["home", "away"][(row % 4 / 2) as usize];
    let twin = table_text("t,id,x,y", 80, |row| format!("{},{} {},{}", row / 4, team(row), row % 2, position(row)));
    for names in ["t,team,player,x,y,sats", "t,a,b,x,y,c"] {
        reads_as(
            table_text(names, 80, |row| format!("{},{},{},{},{}", row / 4, team(row), row % 2, position(row), row % 7)),
            &twin,
        );
    }
    // These objects report in turn, so no two share a time.
    let twin = table_text("t,id,x,y", 80, |row| format!("{row},{},{}", row % 4, position(row)));
    reads_as(
        table_text("t,vehicle_type,status,craft,x,y", 80, |row| {
            format!("{row},boat,{},{},{}", row / 30, row % 4, position(row))
        }),
        &twin,
    );

    let one = table_text("t,x,y", 80, |row| format!("{row},{row},0"));
    reads_as(table_text("t,trip_id,zone,x,y", 80, |row| format!("{row},{},{},{row},0", row / 20, row / 9)), &one);
    reads_as("id,t,x,y\nZo\u{eb},0,0,0\nZoe\u{308},1,1,0\n", "id,t,x,y\nZo\u{eb},0,0,0\nZo\u{eb},1,1,0\n");
}

#[test]
fn a_wide_table_has_an_object_for_each_pair_and_none_for_a_velocity() {
    let twin = "t,id,x,y\n0,ball,0,1\n1,ball,2,3\n0,p1,5,6\n1,p1,7,8\n";
    for header in [
        "t,ball_x,ball_y,p1_x,p1_y",
        "t,x_ball,y_ball,x_p1,y_p1",
        "t,ballX [m],ballY [m],p1X [m],p1Y [m]",
        ",ball,,p1,\nt,x,y,x,y",
    ] {
        reads_as(format!("{header}\n0,0,1,5,6\n1,2,3,7,8\n"), twin);
    }
    reads_as("t,ball_x,ball_y,ball_vx,ball_vy,vel_x,vel_y,p1_x,p1_y\n0,0,1,9,9,9,9,5,6\n1,2,3,9,9,9,9,7,8\n", twin);
    let sumo =
        "t;car_id;car_x;car_y;person_id;person_x;person_y\n0;ball;0;1;;;\n0;;;;p1;5;6\n1;ball;2;3;;;\n1;;;;p1;7;8\n";
    assert!(reads_as(sumo, twin).report.warnings().is_empty());
}

#[test]
fn down_is_negated_and_so_is_a_column_with_a_minus() {
    let twin = "t,x,y,z\n0,1,2,3\n1,2,4,6\n";
    reads_as("t,north,east,down\n0,2,1,-3\n1,4,2,-6\n", twin);
    let negated = read("t,a,b,c\n0,-1,2,-3\n1,-2,4,-6\n", &["x=-a", "y=b", "z=-4"]).unwrap();
    assert_eq!(rows(&negated), rows(&read(twin, &[]).unwrap()));
}

#[test]
fn a_body_faces_its_way_of_travel_whatever_its_axes_and_angles_mean() {
    let east = [Vec3::X, Vec3::Y];
    let going_east =
        |names: &str, cells: &str| table_text(&format!("t,x,y,z,{names}"), 5, |t| format!("{t},{t},0,0,{cells}"));
    let turned =
        |rotation: Quat| going_east("qx,qy,qz,qw", &rotation.to_array().map(|part| part.to_string()).join(","));
    assert_faces(&turned(Quat::IDENTITY), &[], east);
    assert_faces(&turned(Quat::from_rotation_z(-90_f32.to_radians())), &[], east);
    // A camera has z ahead and y down.
    assert_faces(&turned(Quat::from_mat3(&glam::Mat3::from_cols(Vec3::NEG_Y, Vec3::NEG_Z, Vec3::X))), &[], east);
    assert_faces(&turned(Quat::IDENTITY), &["forward=y"], [Vec3::NEG_Z, Vec3::Y]);
    assert_faces(&going_east("q0,q1,q2,q3", "1,0,0,0"), &[], east);
    assert_faces(
        "1.71e18 0.0 0.5 1.5 0 0 0.7071 0.7071\n1.710000001e18 0.0 1.5 1.5 0 0 0.7071 0.7071\n",
        &[],
        [Vec3::NEG_Z, Vec3::Y],
    );
    // With north, east and down, a quarter turn about down faces east.
    assert_faces("t,north,east,down,qx,qy,qz,qw\n0,0,0,0,0,0,0.7071,0.7071\n1,0,0,0,0,0,0.7071,0.7071\n", &[], east);
    for (name, angle) in [
        ("heading", "90"),
        ("heading", "1.5708"),
        ("heading_rad", "0"),
        ("yaw", "0"),
        ("yaw", "90"),
        ("heading", "511"),
    ] {
        assert_faces(&going_east(name, angle), &[], east);
    }
    assert_faces(&going_east("a", "90"), &["yaw=a", "angle_unit=deg"], [Vec3::NEG_Z, Vec3::Y]);
}

#[test]
fn a_drone_that_climbs_stays_level_and_keeps_its_heading() {
    let table = read("t,x,y,z\n0,0,0,0\n1,0.01,-0.01,2\n2,2,0,2\n3,2.5,0,3\n4,2.5,0.01,9\n5,2.5,0,20\n", &[]).unwrap();
    for row in &*table.objects[0].rows {
        assert!((row.pose().rotation * Vec3::Z).distance(Vec3::X) < 0.01, "{row:?}");
    }
}

#[test]
fn a_css_name_shows_as_that_colour_and_other_text_by_the_palette() {
    let color_of =
        |text: &str| read(format!("t,x,y,team\n0,0,0,{text}\n"), &["color_by=team"]).unwrap().objects[0].color;
    // The values are those of CSS Color 4.
    for (name, rgb) in [("red", 0xff0000), ("Green", 0x008000), ("grey", 0x808080), ("NAVY", 0x000080)] {
        assert_eq!(color_of(name), Some(crate::Color::hex(rgb)), "{name}");
    }
    for text in ["transparent", "rgb", "#f00"] {
        assert_eq!(color_of(text), color_of("home"), "{text}");
    }
}

#[test]
fn one_wild_value_does_not_flatten_the_colours() {
    let colors = |wild: i32| {
        let text = table_text("t,x,y,knots", 200, |t| format!("{t},{t},0,{}", if t == 9 { wild } else { t % 10 }));
        read(text, &["color_by=knots"]).unwrap().objects.remove(0).colors
    };
    assert_eq!(colors(6553), colors(9));
}
