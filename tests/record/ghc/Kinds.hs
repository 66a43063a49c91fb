{-# LANGUAGE CPP #-}
{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}

-- Keeps one value of each kind that versions of GHC name or lay out in their own way, and prints the live bytes.
module Main (main) where

import Control.Concurrent
import Control.Exception (ErrorCall (..), evaluate, toException)
import Control.Monad (void)
import Data.IORef
import Data.List.NonEmpty (NonEmpty (..))
import Data.Ratio ((%))
import Foreign.C.Types (CInt)
import Foreign.ForeignPtr (ForeignPtr, newForeignPtr_)
import Foreign.Ptr (nullPtr)
import Foreign.StablePtr (newStablePtr)
import GHC.Conc
import GHC.Exts
import GHC.IO (IO (..))
import GHC.Stats
import qualified Holdfast
import System.Environment (getArgs)
import System.Mem (performMajorGC)

hold :: a -> IO ()
hold value = evaluate value >>= void . newStablePtr
{-# NOINLINE hold #-}

data Small = Small (SmallMutableArray# RealWorld Int)

small :: Int -> IO Small
small element = IO $ \state -> case newSmallArray# 3# element state of
  (# next, array #) -> (# next, Small array #)

#if __GLASGOW_HASKELL__ >= 906
data Planted = Planted (MutableByteArray# RealWorld)

-- Only a frame of the captured stack holds the array.
capture :: IO ()
capture = IO $ \start -> case newPromptTag# start of
  (# tagged, tag #) -> prompt# tag (suspended tag) tagged
  where
    suspended tag state = case newByteArray# 230000# state of
      (# planted, array #) -> case control0# tag (\rest -> case hold rest of IO action -> action) planted of
        (# resumed, () #) -> case hold (Planted array) of IO action -> action resumed
#else
capture :: IO ()
capture = pure ()
#endif

main :: IO ()
main = do
  number <- (+ 1000) . length <$> getArgs
  hold (Just number)
  hold (Left number :: Either Int ())
  hold (number, number)
  hold (number :| [])
  hold (toInteger number % 7)
  hold (toInteger number ^ (20 :: Int))
  hold (fromIntegral number :: CInt)
  hold (toException (ErrorCall (show number)))
  hold =<< (newForeignPtr_ nullPtr :: IO (ForeignPtr ()))
  hold =<< newIORef number
  hold =<< newMVar number
  hold =<< newTVarIO number
  hold =<< small number
  capture
  myThreadId >>= \self -> hold self >> labelThread self (replicate 100 'x')
  performMajorGC
  yield
  Holdfast.snapshot "kinds"
  print . gcdetails_live_bytes . gc =<< getRTSStats
