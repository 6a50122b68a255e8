//! The rules of the changes that reach across roots.

use insta::assert_snapshot;

use super::{compile, first, then};

const TABLES: &str = r#"struct.Bank = { gold = "u32", bag = "Vec<Item>" }
struct.Vault = { keys = "u8" }
struct.Item = { id = "String" }
enum.Mood = { Calm = [] }"#;

fn schema(changes: &str) -> String {
    let (changes, tables) = changes.split_once('\n').unwrap_or((changes, ""));
    then(&first(TABLES), changes) + tables
}

#[test]
fn mistakes() {
    let messages = [
        "{ move = 'Bank.gold' }",
        "{ move = 'Bank', to = 'Vault' }",
        "{ move = 'Bank.gild', to = 'Vault.gold' }",
        "{ move = 'Bank.gold', to = 'Vault.keys' }",
        "{ move = 'Bank.gold', to = 'Bank.coins' }",
        "{ move = 'Bank.gold', to = 'Mood.gold' }",
        "{ move = 'Bank.gold', to = 'Item.gold' }",
        "{ move = 'Item.id', to = 'Vault.id' }",
        "{ move = 'Bank.gold', to = 'Vault.gold', all = 1 }",
        "{ move = 'Bank.gold', to = 'Vault.gold', value = 'much' }",
        "{ change = 'Bank.gold', type = 'u64' }, { move = 'Bank.gold', to = 'Vault.gold' }",
        "{ move = 'Bank.gold', to = 'Vault.gold' }, { remove = 'Vault' }",
        "{ move = 'Bank.gold', to = 'Purse.coins' }\nstruct.Purse = { coin = 'u32' }",
        "{ move = 'Bank.gold', to = 'Purse.coins' }\nstruct.Purse = { coins = 'u8' }",
        "{ move = 'Bank.gold', to = 'Purse.coins' }\nstruct.Purse = { coins = 'u32', n = 'u8' }",
        "{ give = 'Vault', to = 'Bank' }",
        "{ give = 'Mood', to = 'Bank' }",
        "{ turn = 'Vault', to = 'Safe' }\nstruct.Safe = { keys = 'bool' }",
        "{ remove = 'Vault' }, { drop = 'Vault' }",
        "{ drop = 'Vault', if = true }",
    ]
    .map(|changes| {
        let error = compile(&schema(changes)).map(drop).unwrap_err();
        assert_eq!(error.problems().len(), 1, "{error}");
        format!("{changes}\n  {}", error.problems()[0].message)
    });
    assert_snapshot!(messages.join("\n"));
}

fn seal_and_mark(changes: &str) -> String {
    let schema = compile(&schema(changes)).unwrap();
    let version = &schema.versions[1];
    format!("{} {:08x}", schema.seal(version), version.mark().unwrap())
}

/// Users' schemas and players' saves hold such numbers: never update this snapshot.
#[test]
fn seals_and_marks_are_frozen() {
    let all = [
        "{ move = 'Bank.gold', to = 'Vault.gold' }",
        "{ move = 'Bank.gold', to = 'Vault.gold', all = true }",
        "{ give = 'Vault', to = 'Bank', value = { keys = 1 } }",
        "{ turn = 'Bank', to = 'Vault', if = 'true', expr = 'todo!()' }",
        "{ drop = 'Bank' }",
        "{ drop = 'Bank', if = 'true' }",
    ];
    assert_snapshot!(all.map(seal_and_mark).join("\n"));
}

#[test]
fn a_released_move_can_be_told_what_to_do_without_one_end() {
    assert_eq!(
        seal_and_mark("{ move = 'Bank.gold', to = 'Vault.gold' }"),
        seal_and_mark(
            "{ move = 'Bank.gold', to = 'Vault.gold', value = 1, discard = true, if = 'true' }"
        ),
    );
}
