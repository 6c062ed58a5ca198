pub fn measure(_: &elm_host_trainer::Model) -> anyhow::Result<u64> {
    anyhow::bail!("the control tick is not measured yet")
}
