mod filtering;
mod forms;
mod generics;
mod hooks;
mod hostile_scope;
mod remote;
mod unloadable;
