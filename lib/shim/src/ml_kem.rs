//! ML-KEM (FIPS 203) from libcrux, which chooses AVX2, NEON or portable code at run time.
//! `halftree/core/crypto/ml_kem.cpp` declares these functions, and checks the size of every buffer.

macro_rules! export {
    ($set:ident, $generate:ident, $encapsulate:ident, $decapsulate:ident,
     public_key: $public:literal, secret_key: $secret:literal, ciphertext: $cipher:literal) => {
        #[no_mangle]
        extern "C" fn $generate(
            seed: &[u8; 64],
            public_key: &mut [u8; $public],
            secret_key: &mut [u8; $secret],
        ) {
            let pair = libcrux_ml_kem::$set::generate_key_pair(*seed);
            *public_key = *pair.pk();
            *secret_key = *pair.sk();
        }

        #[no_mangle]
        extern "C" fn $encapsulate(
            seed: &[u8; 32],
            public_key: &[u8; $public],
            ciphertext: &mut [u8; $cipher],
            shared: &mut [u8; 32],
        ) {
            let (sent, kept) = libcrux_ml_kem::$set::encapsulate(&public_key.into(), *seed);
            *ciphertext = sent.into();
            *shared = kept;
        }

        #[no_mangle]
        extern "C" fn $decapsulate(
            secret_key: &[u8; $secret],
            ciphertext: &[u8; $cipher],
            shared: &mut [u8; 32],
        ) {
            *shared = libcrux_ml_kem::$set::decapsulate(&secret_key.into(), &ciphertext.into());
        }
    };
}

export! {
    mlkem512, halftree_mlkem512_generate, halftree_mlkem512_encapsulate,
    halftree_mlkem512_decapsulate, public_key: 800, secret_key: 1632, ciphertext: 768
}
export! {
    mlkem768, halftree_mlkem768_generate, halftree_mlkem768_encapsulate,
    halftree_mlkem768_decapsulate, public_key: 1184, secret_key: 2400, ciphertext: 1088
}
export! {
    mlkem1024, halftree_mlkem1024_generate, halftree_mlkem1024_encapsulate,
    halftree_mlkem1024_decapsulate, public_key: 1568, secret_key: 3168, ciphertext: 1568
}
