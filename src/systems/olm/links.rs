//! From one link of the chain to the next. Every lookup goes through a list that all rows share.

use itertools::Itertools;

use crate::{
    api::{
        Live, Object, Selector, Typed,
        core::Pod,
        olm::{Bundle, BundleDeployment, EXTENSION_NAME, Extension, OWNER_KIND, ObjectSet, Operator, made_for},
    },
    model::Read,
    systems::shared::named,
    world::{Query, World},
};

fn by_name<T: Typed>(name: &str, world: &World) -> Read<Option<Live<T>>> {
    named(&world.objects(Query::new(T::TYPE, ""))?, "", name).map(Object::typed).transpose()
}

/// An Operator's BundleDeployment has its name.
pub fn deployment_of(operator: &Live<Operator>, world: &World) -> Read<Option<Live<BundleDeployment>>> {
    by_name(operator.name(), world)
}

pub fn operator_of(deployment: &Live<BundleDeployment>, world: &World) -> Read<Option<Live<Operator>>> {
    let owner = deployment.meta().controller().filter(|owner| owner.kind == Operator::TYPE.kind);
    owner.map_or(Ok(None), |owner| by_name(&owner.name, world))
}

/// Who wants a Bundle.
pub enum Maker {
    /// It has no owner labels.
    Person,
    Deployment(Live<BundleDeployment>),
    /// Its labels name a BundleDeployment that does not exist.
    Gone,
}

pub fn maker_of(bundle: &Live<Bundle>, world: &World) -> Read<Maker> {
    let Some(name) = made_for(bundle.meta(), &BundleDeployment::TYPE.kind) else { return Ok(Maker::Person) };
    Ok(by_name(name, world)?.map_or(Maker::Gone, Maker::Deployment))
}

/// The Bundles made for one BundleDeployment, oldest first.
pub struct Bundles {
    deployment: Live<BundleDeployment>,
    pub all: Vec<Live<Bundle>>,
}

impl Bundles {
    pub fn of(deployment: &Live<BundleDeployment>, world: &World) -> Read<Self> {
        let mut all = Vec::new();
        if deployment.spec.template.is_some() {
            let listed = world.objects(Query::new(Bundle::TYPE, ""))?;
            let is_its = |bundle: &Object| made_for(&bundle.meta, &deployment.key().ty.kind) == Some(deployment.name());
            all = listed.iter().filter(|bundle| is_its(bundle)).map(Object::typed).try_collect()?;
            all.sort_by_key(|bundle: &Live<Bundle>| bundle.meta().creation_timestamp);
        }
        Ok(Self { deployment: deployment.clone(), all })
    }

    pub fn is_wanted(&self, bundle: &Live<Bundle>) -> bool {
        self.deployment.spec.template.as_ref().is_some_and(|template| template.describes(bundle))
    }

    pub fn is_active(&self, bundle: &Live<Bundle>) -> bool {
        bundle.name() == self.deployment.status.active_bundle
    }

    /// The one that the template asks for. It need not be the newest: going back reuses a Bundle.
    pub fn wanted(&self) -> Option<&Live<Bundle>> {
        self.all.iter().rfind(|bundle| self.is_wanted(bundle))
    }

    /// The one that really runs.
    pub fn active(&self) -> Option<&Live<Bundle>> {
        self.all.iter().find(|bundle| self.is_active(bundle))
    }

    pub fn superseded(&self) -> impl Iterator<Item = &Live<Bundle>> {
        self.all.iter().filter(|bundle| {
            !self.is_wanted(bundle) && !self.is_active(bundle) && bundle.meta().deletion_timestamp.is_none()
        })
    }
}

/// The pod that unpacks the image of a Bundle, or of an early `v1alpha2` BundleDeployment.
pub fn unpack_pod(owner: &Object, world: &World) -> Read<Option<Live<Pod>>> {
    let pods = world.objects(Query::new(Pod::TYPE, "").labels(Selector::equal([(OWNER_KIND, &*owner.key.ty.kind)])))?;
    let is_its = |pod: &Object| {
        pod.key.name == owner.key.name && made_for(&pod.meta, &owner.key.ty.kind) == Some(&owner.key.name)
    };
    pods.iter().find(|pod| is_its(pod)).map(Object::typed).transpose()
}

/// An extension's rollouts, newest first.
pub fn object_sets(extension: &Live<Extension>, world: &World) -> Read<Vec<Live<ObjectSet>>> {
    let listed = world.objects(Query::new(ObjectSet::TYPE, ""))?;
    let its = listed.iter().filter(|set| set.meta.labels.get(EXTENSION_NAME) == Some(extension.name()));
    let mut sets: Vec<Live<ObjectSet>> = its.map(Object::typed).try_collect()?;
    sets.sort_by_key(|set| std::cmp::Reverse(set.spec.revision));
    Ok(sets)
}
