"""A GRU step for 5 beams, with log-probabilities over a vocabulary."""

from harness import tensor_builder as tb
lazy import jax
lazy import jax.numpy as jnp

INPUTS = {"x": (5, 150), "state": (5, 300)}
WEIGHTS = {
    "w_input": (900, 150),
    "bias_input": (900,),
    "w_state": (900, 300),
    "bias_state": (900,),
    "w_out": (1003, 300),
}


def build(x, state, w_input, bias_input, w_state, bias_state, w_out):
    (x_reset, x_update, x_new), (h_reset, h_update, h_new) = (
        [gates[:, start : start + 300] for start in (0, 300, 600)]
        for gates in (tb.linear(x, w_input, bias_input), tb.linear(state, w_state, bias_state))
    )
    reset, update = tb.sigmoid(x_reset + h_reset), tb.sigmoid(x_update + h_update)
    state = (1.0 - update) * tb.tanh(x_new + reset * h_new) + update * state
    logits = tb.linear(state, w_out)
    shifted = logits - tb.reduce_max(logits, -1)
    return state, shifted - tb.log(tb.reduce_sum(tb.exp(shifted), -1))


def twin(x, state, w_input, bias_input, w_state, bias_state, w_out):
    x_reset, x_update, x_new = jnp.split(x @ w_input.T + bias_input, 3, axis=1)
    h_reset, h_update, h_new = jnp.split(state @ w_state.T + bias_state, 3, axis=1)
    reset, update = jax.nn.sigmoid(x_reset + h_reset), jax.nn.sigmoid(x_update + h_update)
    state = (1.0 - update) * jnp.tanh(x_new + reset * h_new) + update * state
    return state, jax.nn.log_softmax(state @ w_out.T)
