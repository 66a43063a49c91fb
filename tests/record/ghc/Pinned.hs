-- Each small key is allocated between large pinned arrays that die, and so keeps a block that is otherwise empty.
module Main (main) where

import Control.Monad (replicateM)
import Foreign.ForeignPtr (ForeignPtr, mallocForeignPtrBytes, touchForeignPtr)
import GHC.Stats (gc, gcdetails_large_objects_bytes, getRTSStats)
import qualified Holdfast

{-# NOINLINE pinned #-}
pinned :: Int -> IO (ForeignPtr ())
pinned = mallocForeignPtrBytes

main :: IO ()
main = do
  keys <- replicateM 2000 (pinned 3000 >>= touchForeignPtr >> pinned 16)
  Holdfast.snapshot "kept"
  getRTSStats >>= print . gcdetails_large_objects_bytes . gc
  mapM_ touchForeignPtr keys
