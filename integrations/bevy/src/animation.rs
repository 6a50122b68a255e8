//! What an `AnimationPlayer` plays, and how far it has got.
//!
//! A player names its clips by their nodes in a graph, which a patch may reorder. So each clip's path
//! is saved too, and looked up once the graph has loaded.

use crate::form::Convert;
use crate::idle;
use bevy_animation::graph::{
    AnimationGraph, AnimationGraphHandle, AnimationNodeIndex, AnimationNodeType,
};
use bevy_animation::transition::{AnimationTransition, AnimationTransitions};
use bevy_animation::{ActiveAnimation, AnimationPlayer, RepeatAnimation};
use bevy_asset::Assets;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_reflect::structs::GetField;
use savegame::SaveGame;
use savegame::world::Asset;
use std::time::Duration;

#[derive(SaveGame)]
pub(crate) struct BevyAnimations(Vec<BevyAnimation>);

#[derive(SaveGame)]
struct BevyAnimation {
    node: u32,
    role: BevyAnimationRole,
    /// Seconds into the clip.
    position: f32,
    /// Seconds since it was started.
    elapsed: f32,
    speed: f32,
    weight: f32,
    /// How often it plays, or `None` for ever.
    plays: Option<u32>,
    completions: u32,
    is_paused: bool,
}

/// What the player itself does not know of an animation.
#[derive(SaveGame, Clone)]
struct BevyAnimationRole {
    /// `None` for a clip that was not loaded from a file.
    clip: Option<Asset>,
    /// Whether the next transition fades it out.
    is_main: bool,
}

/// The restored players whose graphs have not been seen yet, with the roles of their nodes.
#[derive(Resource, Default)]
pub(crate) struct Unmatched(EntityHashMap<Vec<(AnimationNodeIndex, BevyAnimationRole)>>);

pub(crate) struct Animations;

impl Convert for Animations {
    type Component = AnimationPlayer;
    type Value = BevyAnimations;

    fn value(world: &World, entity: Entity, player: &AnimationPlayer) -> BevyAnimations {
        let fading = fading_out(world, entity);
        // An animation also runs behind a title screen, and is no progress.
        let playing = (player.playing_animations())
            .filter(|(node, _)| !fading.contains(node) && !idle::is_comparing(world));
        let mut all = Vec::from_iter(playing.map(|(node, active)| BevyAnimation {
            node: node.index() as u32,
            role: role(world, entity, *node),
            position: active.seek_time(),
            elapsed: active.elapsed(),
            speed: active.speed(),
            weight: active.weight(),
            plays: match active.repeat_mode() {
                RepeatAnimation::Never => Some(1),
                RepeatAnimation::Count(plays) => Some(plays),
                RepeatAnimation::Forever => None,
            },
            completions: active.completions(),
            is_paused: active.is_paused(),
        }));
        all.sort_by_key(|it| it.node);
        BevyAnimations(all)
    }

    fn component(world: &mut World, entity: Entity, saved: BevyAnimations) -> AnimationPlayer {
        let (mut player, mut roles) = (AnimationPlayer::default(), Vec::new());
        for animation in saved.0 {
            let node = AnimationNodeIndex::from(animation.node);
            animation.apply(player.play(node));
            roles.push((node, animation.role));
        }
        world.resource_mut::<Unmatched>().0.insert(entity, roles);
        player
    }
}

impl BevyAnimation {
    fn apply(&self, active: &mut ActiveAnimation) {
        let repeat = match self.plays {
            Some(1) => RepeatAnimation::Never,
            Some(plays) => RepeatAnimation::Count(plays),
            None => RepeatAnimation::Forever,
        };
        (active.set_seek_time(self.position).set_repeat(repeat))
            .set_speed(self.speed)
            .set_weight(self.weight);
        if self.is_paused {
            active.pause();
        }
        // Bevy has no setters for these, and without them a finished animation would finish again.
        if let Some(completions) = active.get_field_mut("completions") {
            *completions = self.completions;
        }
        if let Some(elapsed) = active.get_field_mut("elapsed") {
            *elapsed = self.elapsed;
        }
    }
}

/// These are not saved, because nothing would stop them after a load.
fn fading_out(world: &World, entity: Entity) -> Vec<AnimationNodeIndex> {
    let is_matched = !world.resource::<Unmatched>().0.contains_key(&entity);
    let transitions = (world.get::<AnimationTransitions>(entity)).filter(|_| is_matched);
    let fades = transitions.and_then(|it| it.get_field::<Vec<AnimationTransition>>("transitions"));
    let node = |it: &AnimationTransition| it.get_field("animation").copied();
    fades.into_iter().flatten().filter_map(node).collect()
}

fn role(world: &World, entity: Entity, node: AnimationNodeIndex) -> BevyAnimationRole {
    let mut unmatched = (world.resource::<Unmatched>().0.get(&entity).into_iter()).flatten();
    if let Some((_, role)) = unmatched.find(|it| it.0 == node) {
        return role.clone();
    }
    let transitions = world.get::<AnimationTransitions>(entity);
    BevyAnimationRole {
        clip: graph(world, entity).and_then(|it| clip(it, node)),
        is_main: transitions.is_some_and(|it| it.get_main_animation() == Some(node)),
    }
}

fn graph(world: &World, entity: Entity) -> Option<&AnimationGraph> {
    let handle = world.get::<AnimationGraphHandle>(entity)?;
    world.get_resource::<Assets<_>>()?.get(&handle.0)
}

fn clip(graph: &AnimationGraph, node: AnimationNodeIndex) -> Option<Asset> {
    match &graph.get(node)?.node_type {
        AnimationNodeType::Clip(clip) => Some(Asset::new(clip.path()?.to_string())),
        _ => None,
    }
}

/// The node that an animation has in today's graph.
fn find(
    graph: &AnimationGraph,
    saved: AnimationNodeIndex,
    role: &BevyAnimationRole,
) -> Option<AnimationNodeIndex> {
    if role.clip.is_none() {
        return graph.get(saved).map(|_| saved);
    }
    let mut nodes = [saved].into_iter().chain(graph.nodes());
    nodes.find(|it| clip(graph, *it) == role.clip)
}

/// Moves the restored animations to their clips' nodes, and tells the transitions which is the main one.
pub(crate) fn match_graphs(world: &mut World) {
    let mut unmatched = std::mem::take(&mut world.resource_mut::<Unmatched>().0);
    unmatched.retain(|&entity, roles| {
        let Some((graph, old)) = graph(world, entity).zip(world.get::<AnimationPlayer>(entity))
        else {
            return world.get_entity(entity).is_ok();
        };
        let (mut player, mut transitions) = (old.clone(), AnimationTransitions::new());
        roles.iter().for_each(|(node, _)| _ = player.stop(*node));
        for (saved, role) in roles.iter() {
            match (old.animation(*saved), find(graph, *saved, role)) {
                (Some(active), Some(node)) => {
                    if role.is_main {
                        transitions.play(&mut player, node, Duration::ZERO);
                    }
                    *player.play(node) = *active;
                }
                (Some(_), None) => log::warn!(
                    target: "savegame",
                    "the graph of {entity} no longer has the animation that was saved as node {} ({})",
                    saved.index(),
                    role.clip.as_ref().map_or("not from a file", Asset::path),
                ),
                (None, _) => {}
            }
        }
        if let Some(mut live) = world.get_mut::<AnimationPlayer>(entity) {
            *live = player;
        }
        if let Some(mut live) = world.get_mut::<AnimationTransitions>(entity) {
            *live = transitions;
        }
        false
    });
    world.resource_mut::<Unmatched>().0 = unmatched;
}
