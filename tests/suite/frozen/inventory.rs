//! Keeps the files as they were first committed.

use super::{bytes, files_under, path};

/// Each file's name, length and CRC-32. Add lines, and never change one.
#[rustfmt::skip]
const FILES: &[(&str, usize, u32)] = &[
    ("bevy.sav", 1274, 0xc1cd_4bb7),
    ("blocks.sav", 2563, 0x3877_ef1c),
    ("builds/demo.sav", 103, 0xcf9f_b781),
    ("builds/isles.toml", 273, 0xad9f_d556),
    ("encrypted.sav", 395, 0xb023_2017),
    ("header.sav", 252, 0x4062_3799),
    ("lz4.sav", 204, 0x8105_4f98),
    ("manager/Autosave 1.sav", 121, 0x1a78_75ee),
    ("manager/Autosave 1.sav.bak", 121, 0xb28d_849c),
    ("manager/Autosave 2.sav", 121, 0x7818_3614),
    ("manager/Autosave 3.sav", 121, 0xe07e_c262),
    ("manager/Checkpoint 1.sav", 121, 0xad57_8723),
    ("manager/Quicksave 1.sav", 121, 0xcba0_68d2),
    ("manager/data/stats.sav", 111, 0x4874_f7f3),
    ("manager/data/stats.sav.bak", 115, 0xfe02_eba6),
    ("manager/profiles/3/Iron.sav", 123, 0xd6ff_339f),
    ("manager/profiles/3/data/stats.sav", 111, 0x0671_4625),
    ("manager/profiles/3/data/stats.sav.bak", 115, 0x5342_40f4),
    ("manager/profiles/index.sav", 207, 0xd6bc_ae00),
    ("manager/profiles/index.sav.bak", 206, 0x7c7f_b755),
    ("plain.sav", 94, 0x66ed_01ed),
    ("playthroughs/Slot 1.sav", 135, 0xb0af_156a),
    ("playthroughs/Slot 1.sav.1-branch-bad7aac8.kept", 135, 0xd4f6_e26e),
    ("playthroughs/Slot 1.sav.2-refused-724b6d46.kept", 135, 0x3673_e61f),
    ("playthroughs/Slot 1.sav.bak", 135, 0xda0e_2472),
    ("playthroughs/Slot 2.sav", 145, 0x90ec_a22a),
    ("profiles/profiles/11228845027742317892.sav", 191, 0x61f4_4c25),
    ("profiles/profiles/11228845027742317892/Slot 1.sav", 133, 0xe129_c5b1),
    ("profiles/profiles/15281528061986865634.sav", 186, 0x572a_0096),
    ("profiles/profiles/9722400516227456844.sav", 184, 0x140c_1e7b),
    ("profiles/profiles/9722400516227456844/Slot 1.sav", 131, 0x3191_a890),
    ("profiles/profiles/index.sav", 241, 0x64a1_e8df),
    ("quest.samples/Game-v1-1.sav", 279, 0x4eb2_d7f0),
    ("quest.samples/Game-v1-1.v1.json", 404, 0x268c_fae9),
    ("quest.samples/Game-v1-1.v2.json", 410, 0xce78_9cb1),
    ("quest.samples/Game-v1-1.v3.json", 313, 0xfe6d_a69e),
    ("quest.samples/Game-v1-1.v4.json", 469, 0x92a8_705f),
    ("quest.samples/Game-v4-1.sav", 387, 0xbcec_0154),
    ("quest.samples/Game-v4-1.v4.json", 628, 0xaae2_e717),
    ("quest.samples/ann.sav", 1521, 0xcc30_71d3),
    ("quest.samples/ann.world%2Factors%2Fcave%2Fpit%2Fquest%2EMonster.4611686018427387912.v3.json", 83, 0xdf4c_ea90),
    ("quest.samples/ann.world%2Factors%2Fcave%2Fquest%2EMonster.18016189699446840648.v3.json", 99, 0x327c_0451),
    ("quest.samples/ann.world%2Factors%2Fcave%2Fquest%2EMonster.4611686018427387911.v3.json", 99, 0xb120_165d),
    ("quest.samples/ann.world%2Factors%2Fpersistent%2Fquest%2EMonster.9965898405632953849.v3.json", 102, 0xe967_6859),
    ("quest.samples/ann.world%2Factors%2Ftown%2Fquest%2EMonster.12367745555949869713.v1.json", 77, 0x3eb4_649a),
    ("quest.samples/ann.world%2Factors%2Ftown%2Fquest%2EMonster.12367745555949869713.v3.json", 82, 0xba19_6545),
    ("quest.toml", 1946, 0xc903_208f),
    ("quest/before-the-schema.sav", 226, 0xdb5f_129a),
    ("quest/v1.sav", 256, 0xcfce_02f5),
    ("quest/v2.sav", 263, 0x36e9_7168),
    ("quest/v3-without-v1.sav", 236, 0xb833_039f),
    ("quest/v3.sav", 241, 0xad11_7103),
    ("quest/v4.sav", 339, 0x59b7_3c6b),
    ("sections.sav", 358, 0x6b30_b0cb),
    ("serde.sav", 317, 0xe347_a060),
    ("settings/manager.toml", 229, 0xf6d7_5203),
    ("settings/serde.toml", 92, 0x6216_de66),
    ("settings/types.toml", 408, 0xfb4f_7009),
    ("settings/v1.toml", 26, 0x08c5_5b62),
    ("signed.sav", 311, 0xf236_d327),
    ("store/history/Slot 1.sav", 120, 0x66c2_c49f),
    ("store/history/Slot 1.sav.3e92a20f.damaged", 10, 0x3e92_a20f),
    ("store/history/Slot 1.sav.bak", 111, 0x7570_b9b8),
    ("store/history/Slot 1.sav.sections-17f45348.kept", 133, 0x7cf6_b917),
    ("store/history/Slot 1.sav.v1-d11ab30f.kept", 111, 0xd11a_b30f),
    ("store/history/Torn.sav", 110, 0x7ee9_4f18),
    ("store/history/Torn.sav.bak", 111, 0x81e8_78fc),
    ("store/names/%.sav", 111, 0x2f0b_979d),
    ("store/names/%2E.%2Fx.sav", 111, 0x4ed5_9a4b),
    ("store/names/%43ON.sav", 111, 0xe457_8feb),
    ("store/names/100%25%7E.sav", 111, 0x728b_9131),
    ("store/names/Sector%3A01.sav", 111, 0x198d_682e),
    ("store/names/Slot 1.sav", 111, 0x9064_de1e),
    ("store/names/e%CC%81.sav", 111, 0x9ff7_7e1e),
    ("store/names/end.%20.sav", 111, 0x3aae_5389),
    ("store/names/users/Alice~e64f9343/Slot 1.sav", 111, 0xb10a_b7f3),
    ("store/names/users/a%2Fb/Slot 1.sav", 111, 0xeaa4_aa49),
    ("store/names/users/alice/Slot 1.sav", 111, 0x9714_967b),
    ("store/names/users/冒険~f3a0c761/Slot 1.sav", 111, 0x555f_76a7),
    ("store/names/zero%E2%80%8Bwidth.sav", 111, 0x15b6_579d),
    ("store/names/冒険.sav", 111, 0x055a_86d8),
    ("types/adapters.sav", 387, 0x1b68_10a7),
    ("types/foreign.sav", 1218, 0xa8e7_12f1),
    ("types/shapes.sav", 649, 0xc785_b3f8),
    ("types/slot_maps.sav", 229, 0xf99c_f853),
    ("types/standard.sav", 381, 0x0779_7ee5),
    ("uncompressed.sav", 7100, 0xa766_0245),
    ("world-rosters.sav", 1194, 0x787f_d908),
    ("world.sav", 1521, 0xcc30_71d3),
    ("zlib.sav", 207, 0xeb88_f54b),
    ("zstd.sav", 269, 0x9569_4442),
];

#[test]
fn no_file_is_missing_or_unlisted() {
    let listed: Vec<_> = FILES.iter().map(|file| file.0).collect();
    assert_eq!(files_under(&path("")), listed);
}

#[test]
fn no_file_has_changed() {
    for &(name, length, checksum) in FILES {
        let bytes = bytes(name);
        assert_eq!(
            (bytes.len(), crc32fast::hash(&bytes)),
            (length, checksum),
            "tests/frozen/{name} has changed; restore it, and make the code open it as it was"
        );
    }
}
