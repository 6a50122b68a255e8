//! The entities that a restore has spawned. They are empty until they are delivered, and their
//! components wait in one list for each type.

use crate::Saved;
use crate::column::Memento;
use crate::form::Form;
use crate::raw::{Id, Parcel};
use crate::staging::Change;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use smallvec::SmallVec;
use std::any::Any;

#[derive(Resource, Default)]
pub(crate) struct Newcomers {
    all: Vec<Newcomer>,
    indices: EntityHashMap<u32>,
    stocks: Vec<Stock>,
    tickets: Vec<Ticket>,
}

struct Newcomer {
    entity: Entity,
    /// `None` once it is delivered.
    marker: Option<Saved>,
    /// The ticket of its last component, which leads to the others.
    last: Option<u32>,
}

/// Where a component waits. A run of newcomers with the same components shares its tickets.
#[derive(Clone, Copy, PartialEq)]
struct Ticket {
    stock: u32,
    /// The newcomer's index less the row.
    lead: u32,
    /// The ticket of the component that the entity got before.
    earlier: Option<u32>,
}

/// The waiting components of one type.
pub(crate) struct Stock {
    id: ComponentId,
    rows: Box<dyn AnyRows>,
}

struct Rows<F: Form> {
    id: Id<F::Component>,
    components: Vec<Option<F::Component>>,
}

trait AnyRows: Any + Send + Sync {
    fn memento(&self, row: u32, world: &World, entity: Entity) -> Option<Memento>;
    fn pack(&mut self, row: u32, parcel: &mut Parcel);
}

impl<F: Form> AnyRows for Rows<F> {
    fn memento(&self, row: u32, world: &World, entity: Entity) -> Option<Memento> {
        F::memento(world, entity, self.components[row as usize].as_ref()?)
    }

    fn pack(&mut self, row: u32, parcel: &mut Parcel) {
        if let Some(component) = self.components[row as usize].take() {
            parcel.add(&self.id, component);
        }
    }
}

impl Newcomers {
    pub fn spawn(world: &mut World, marker: Saved) -> Entity {
        let entity = world.spawn_empty().id();
        let Self { all, indices, .. } = world.resource_mut::<Self>().into_inner();
        indices.insert(entity, all.len() as u32);
        all.push(Newcomer {
            entity,
            marker: Some(marker),
            last: None,
        });
        entity
    }

    fn waiting(&self, entity: Entity) -> Option<&Newcomer> {
        let newcomer = &self.all[*self.indices.get(&entity)? as usize];
        newcomer.marker.is_some().then_some(newcomer)
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.waiting(entity).is_some()
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn marker(world: &World, entity: Entity) -> Option<&Saved> {
        let newcomer = world.resource::<Self>().waiting(entity)?;
        (newcomer.marker.as_ref()).filter(|_| world.get_entity(entity).is_ok())
    }

    pub fn marker_mut(&mut self, entity: Entity) -> Option<&mut Saved> {
        self.all[*self.indices.get(&entity)? as usize]
            .marker
            .as_mut()
    }

    /// Takes the newcomers' values, and passes those of other entities to `refuse`.
    pub fn stock<F: Form>(
        world: &mut World,
        values: impl Iterator<Item = (Entity, F::Value)>,
        mut refuse: impl FnMut(&mut World, Entity, F::Value),
    ) {
        // Making a component needs the world.
        let mut this = std::mem::take(&mut *world.resource_mut::<Self>());
        let stock = this.stock_of::<F>(world);
        let rows = (&mut *this.stocks[stock].rows as &mut dyn Any).downcast_mut::<Rows<F>>();
        let components = &mut rows.expect("it was found or made by its type").components;
        let most = values.size_hint().1.unwrap_or(0).min(this.all.len());
        components.reserve(most);
        let mut guess = 0;
        for (entity, value) in values {
            let index = match this.all.get(guess) {
                Some(next) if next.entity == entity => Some(guess),
                _ => this.indices.get(&entity).map(|it| *it as usize),
            };
            let Some(index) = index else {
                refuse(world, entity, value);
                continue;
            };
            guess = index + 1;
            let ticket = Ticket {
                stock: stock as u32,
                lead: (index as u32).wrapping_sub(components.len() as u32),
                earlier: this.all[index].last,
            };
            if this.tickets.last() != Some(&ticket) {
                this.tickets.push(ticket);
            }
            this.all[index].last = Some(this.tickets.len() as u32 - 1);
            components.push(Some(F::make(world, entity, value)));
        }
        *world.resource_mut() = this;
    }

    /// Values come type by type, so only the last stock can be theirs.
    fn stock_of<F: Form>(&mut self, world: &mut World) -> usize {
        if !(self.stocks.last()).is_some_and(|it| (&*it.rows as &dyn Any).is::<Rows<F>>()) {
            let (id, components) = (Id::of(world), Vec::new());
            self.stocks.push(Stock {
                id: world.register_component::<F::Component>(),
                rows: Box::new(Rows::<F> { id, components }),
            });
        }
        self.stocks.len() - 1
    }

    /// Notes in a newcomer's change what its components are.
    pub fn expect(world: &World, entity: Entity, change: &mut Change) {
        let this = world.resource::<Self>();
        let Some(&index) = this.indices.get(&entity) else {
            return;
        };
        let mut places = Places::new();
        find_places(
            &mut places,
            &this.tickets,
            this.all[index as usize].last,
            index,
        );
        change.values.reserve_exact(places.len());
        for &(stock, row) in places.iter().rev() {
            let stock = &this.stocks[stock as usize];
            change.expect(stock.id, stock.rows.memento(row, world, entity));
        }
    }

    /// Adds a newcomer's marker and components to its parcel.
    pub fn pack(&mut self, entity: Entity, marker_id: &Id<Saved>, parcel: &mut Parcel) {
        let Some(&index) = self.indices.get(&entity) else {
            return;
        };
        let newcomer = &mut self.all[index as usize];
        if let Some(mut marker) = newcomer.marker.take() {
            marker.is_restored = true;
            parcel.add(marker_id, marker);
        }
        let mut places = Places::new();
        find_places(&mut places, &self.tickets, newcomer.last, index);
        for &(stock, row) in places.iter().rev() {
            self.stocks[stock as usize].rows.pack(row, parcel);
        }
    }

    /// Despawns those that were not delivered, and gives the stocks, which take a while to drop.
    pub fn disband(world: &mut World) -> Vec<Stock> {
        let Self { all, stocks, .. } = std::mem::take(&mut *world.resource_mut::<Self>());
        for newcomer in all.iter().filter(|it| it.marker.is_some()) {
            _ = world.try_despawn(newcomer.entity);
        }
        stocks
    }
}

/// The stock and the row of each component of a newcomer, last first.
type Places = SmallVec<[(u32, u32); 16]>;

#[inline]
fn find_places(places: &mut Places, tickets: &[Ticket], last: Option<u32>, newcomer: u32) {
    let mut next = last;
    while let Some(ticket) = next.map(|it| tickets[it as usize]) {
        places.push((ticket.stock, newcomer.wrapping_sub(ticket.lead)));
        next = ticket.earlier;
    }
}
