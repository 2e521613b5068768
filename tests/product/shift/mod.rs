//! What an on-call shift does to the connection: bad input, odd logins, missing rights, broken links.

mod input;
mod links;
mod load;
mod login;
mod rights;
