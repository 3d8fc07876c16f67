//! The calls of object mappers that reach every row of a table.

use super::Known;
use super::calls::is_false;
use askfirst_effects::Arg;

/// What a query with no filter is called, whichever mapper made it.
const EVERY_ROW: &str = "every row";

/// The query that the function called `name` returns, if it has no filter.
pub(super) fn unfiltered(name: &str, args: &[Known]) -> Option<Known> {
    let selects_all = name.ends_with(".objects.all")
        || (name.ends_with("session.query") || matches!(name, "DB.table" | "knex")) && args.len() == 1
        || name.ends_with(".query") && name.starts_with(char::is_uppercase) && args.is_empty();
    selects_all.then(|| Known::Name(EVERY_ROW.into()))
}

// e.g. escalated: python3 manage.py shell -c 'User.objects.all().delete()'
// e.g. escalated: python3 -c 'db.session.query(User).delete()'
// e.g. escalated: python3 -c 'db.orders.delete_many({})'
// e.g. escalated: node -e 'prisma.user.deleteMany()'
// e.g. write: python3 manage.py shell -c 'User.objects.all().filter(id=1).delete()'
// e.g. write: node -e 'prisma.user.deleteMany({where: {id: 1}})'
// e.g. escalated: php artisan tinker --execute="DB::table('users')->delete();"
// e.g. escalated: php artisan tinker --execute="Schema::dropIfExists('users');"
// e.g. write: php artisan tinker --execute="User::query()->where('id', 1)->delete();"
// e.g. write: python3 -c 'log.truncate()'
// e.g. escalated: node -e "sequelize.sync({force: true})"
// e.g. escalated: node -e "knex('users').del()"
// e.g. write: node -e "knex('users').where('id', 1).del(); rimraf.sync('/tmp/x', {force: true})"
// e.g. escalated: node -e "User.destroy({truncate: true})"
// e.g. escalated: python3 -c "User.__table__.drop(engine)"
// e.g. escalated: python3 manage.py shell -c "User.objects.update(active=False)"
pub(super) fn changes_all(name: &str, args: &[Known]) -> bool {
    let has_no_filter = args.first().is_none_or(|filter| *filter == Known::List(Vec::new()));
    let is_model = |name: &str| name.rsplit('.').any(|part| part.starts_with(char::is_uppercase));
    let is_on = |option| args.iter().filter_map(|arg| arg.keyword(option)).any(|value| !is_false(value));
    match name.rsplit_once('.') {
        Some((EVERY_ROW, method)) => Arg::new(method).is("delete|del|update|truncate"),
        Some((owner, "delete" | "update")) => {
            is_model(owner) && (owner.ends_with(".query") || owner.ends_with(".objects"))
        }
        Some((model, "truncate")) => is_model(model) && args.is_empty(),
        Some((model, "destroy")) => is_model(model) && is_on("truncate"),
        Some((owner, "sync")) => (is_model(owner) || owner.ends_with("sequelize")) && is_on("force"),
        Some((table, "drop")) => table.ends_with(".__table__"),
        Some((_, method)) => Arg::new(method).is("deleteMany|delete_many|updateMany|update_many") && has_no_filter,
        None => false,
    }
}
